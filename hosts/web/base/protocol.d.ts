// The console's answers, as far as the page reads them. guest/src/console/protocol.rs defines them.

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export interface Harness {
  name: string;
  version: string | null;
  lastSeen: number | null;
  lastCapture: number | null;
  lastCut: number | null;
}

export interface Status {
  enabled: Record<"guard" | "memory" | "skills", boolean>;
  harnesses: Harness[];
  jobs: {
    waiting: number;
    windows: number;
    today: number;
    cap: number;
    pausedUntil: number | null;
    lastError: { at: number; message: string } | null;
  };
  pendingPreferences: number;
}

export interface Measure {
  name: string;
  given: number;
  withheld: number;
  difference: number;
  low: number;
  high: number;
  effect: "better" | "worse" | "none";
}

export interface Holdout {
  share: number;
  given: number;
  withheld: number;
  needed: number;
  enough: boolean;
  measures: Measure[];
}

export type Verdict = "pass" | "fail" | "unknown";

export interface Stats {
  total: number;
  withLessons: number;
  turns: number;
  verdicts: Record<Verdict, number>;
  days: { day: string; turns: number; avgScore: number; recalls: number; hints: number; cuts: number }[];
  spending: ({ day: string } & Record<"calls" | "failed" | "inputChars" | "outputChars" | "inputTokens" | "outputTokens", number>)[];
  holdout: Holdout;
}

export interface Loop {
  id: string;
  at: number;
  action: string;
  rule: string;
  channel: string;
  reason: string;
  offset: number;
  onset: number;
  period: number;
  evidence: string;
  lead: string;
  projectName: string | null;
  harness: string | null;
  session: string | null;
  model: string | null;
  preset: string | null;
  wrong: boolean;
}

export interface Tally {
  name: string;
  count: number;
}

export interface JournalStats {
  count: number;
  wrong: number;
  byRule: Tally[];
  byModel: Tally[];
  byAction: Tally[];
}

export interface Experience {
  id: string;
  project: string;
  projectName: string;
  at: number;
  title: string;
  text: string;
  harness: string | null;
  score: number | null;
  verdict: Verdict;
  confidence: number;
  uses: number;
  pinned: boolean;
  lessonBy: string;
  /** Only in a search. */
  reason?: string;
  clearsFloor?: boolean;
}

export interface FullExperience extends Experience {
  task: string;
  files: { path: string; edited: boolean }[];
  checks: string[];
  obstacles: { error: string; call: string; fix: string | null; withheld: string | null }[];
  note: string | null;
  lastReason: string | null;
}

export interface Preference {
  id: string;
  text: string;
  projectName: string | null;
  active: boolean;
  at: number;
}

export interface Fact {
  id: string;
  project: string;
  projectName: string;
  subject: string;
  predicate: string;
  object: string;
  source: string;
  at: number;
}

export interface Project {
  id: string;
  name: string;
}

export interface Skill {
  name: string;
  state: "candidate" | "enabled" | "archived";
  description: string;
  at: number;
  uses: number;
  lastUsed: number | null;
  successes: number;
  failures: number;
  recurring: boolean;
  problems: string[];
}

export interface FullSkill extends Skill {
  path: string;
  text: string;
  turns: string[];
  warnings: string[];
  similar: string[];
  diff: string;
  failReasons: string[];
}

export interface SkillHealth {
  name: string;
  tier: "problem" | "idle" | "good" | "ok";
  score: number;
}

export interface LedgerEntry {
  id: string;
  at: number;
  action: string;
  name: string;
  summary: string;
  undoable: boolean;
  undone: boolean;
}

export type SettingValue = boolean | number | string;

export interface Setting {
  key: string;
  type: "flag" | "integer" | "share" | "choice" | "text";
  default: SettingValue;
  value: SettingValue;
  source: "default" | "user" | "model" | "project";
  description: string;
  descriptionZh: string;
  min?: number;
  max?: number;
  choices?: string[];
}

export interface Imported {
  imported: number;
  skipped: number;
  refused: { index: number; reason: string }[];
  journalDropped: number;
}

export interface Queries {
  status: Status;
  stats: Stats;
  "journal.list": Page<Loop> & { total: number; matched: number };
  "journal.stats": JournalStats;
  "settings.list": { items: Setting[]; models: Record<string, unknown> };
  "memory.list": Page<Experience> & { total: number };
  "memory.search": Page<Experience>;
  "memory.show": FullExperience;
  "preferences.list": { items: Preference[] };
  "facts.list": { items: Fact[] };
  "projects.list": { items: Project[] };
  "skills.list": { items: Skill[] };
  "skills.show": FullSkill;
  "skills.health": { items: SkillHealth[]; enabled: number; limit: number };
  "skills.log": Page<LedgerEntry>;
  export: Page<object>;
  preview: Imported;
}

export type SkillChange = "enable" | "merge" | "reject" | "archive" | "restore" | "edit" | "undo";

export interface Commands extends Record<`skills.${SkillChange}`, { id: string; warnings: string[] }> {
  allow: { until: number };
  import: Imported;
  "facts.set": unknown;
  "journal.clear": { removed: number };
  "journal.wrong": { id: string; case: object };
  "memory.add": unknown;
  "memory.edit": unknown;
  "memory.forget": unknown;
  "preferences.add": unknown;
  "preferences.approve": unknown;
  "settings.set": unknown;
}
