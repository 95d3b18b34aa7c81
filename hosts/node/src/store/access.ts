import { PawlError } from "../binding/error.js";
import type { Access } from "./store.js";

export function refuseIfReading(access: Access | undefined): void {
  if (access === "read") throw new PawlError("store", "a call that only reads tried to write");
}
