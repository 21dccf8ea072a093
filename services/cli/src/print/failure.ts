import { stopFor } from "@kubesweep/run";
import { EXIT } from "../exit-codes.ts";
import { say } from "./text.ts";

/** One plain message, and the exit code that goes with it. Only a bug of ours gets a stack trace. */
export function printFailure(error: unknown): number {
  const problem = stopFor(error);
  say(`error: ${problem?.message ?? (error as Error).stack ?? error}`, "red");
  return problem?.reason === "invalid" || problem?.reason === "unknown-run" ? EXIT.badInput : EXIT.failed;
}
