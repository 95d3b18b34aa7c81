import type { Shared } from "../../../binding/protocol.js";

/** Asks the component what a file would hold. `path` is from the project's root, with `/`, and `text` is what it holds now. */
export type Ask = (path: string, text: string) => Shared;

/** A change to the repository that has not been made yet. */
export interface Change extends Omit<Shared, "text"> {
  path: string;
  warnings: string[];
  write(): void;
}
