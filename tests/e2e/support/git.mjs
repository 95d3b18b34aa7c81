// Real Git repositories in a sandbox.

import { mkdirSync } from "node:fs";

const AUTHOR = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];

/** Runs Git in `folder`, and returns its standard output. */
export const git = (box, folder, ...args) => box.succeed("git", [...AUTHOR, ...args], { cwd: folder });

/** Makes `folder` a repository, with all that it holds committed. Returns the folder. */
export async function makeRepository(box, folder = box.work) {
  mkdirSync(folder, { recursive: true });
  for (const args of [["init"], ["add", "."], ["commit", "--allow-empty", "--message", "Begin"]]) await git(box, folder, ...args);
  return folder;
}

/** What `git status` lists, one file a line. */
export const changes = (box, folder = box.work) => git(box, folder, "status", "--porcelain", "--untracked-files=all");
