import { BackupError } from "@kubesweep/backup";
import { ApiError, ClusterError, KubeconfigError } from "@kubesweep/kube";
import { InputError } from "@kubesweep/policy";
import type { Stop } from "./report.ts";

/** Ends the run, with a message that says what to do. */
export class StopError extends Error {
  readonly reason: Stop["reason"];

  constructor(reason: Stop["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** There is no such run, or there no longer is. */
export class UnknownRunError extends Error {}

/** The run is not in a state that allows what was asked. */
export class RunStateError extends Error {}

/** How an error that we expect reads in a report, a job's result or an HTTP body. Undefined for any other: a store that is away, or a bug. */
export function stopFor(error: unknown): Stop | undefined {
  if (error instanceof StopError || error instanceof ClusterError)
    return { reason: error.reason, message: error.message };
  if (error instanceof UnknownRunError) return { reason: "unknown-run", message: error.message };
  if (error instanceof RunStateError) return { reason: "conflict", message: error.message };
  if (error instanceof BackupError) return { reason: "backup", message: error.message };
  if (error instanceof InputError || error instanceof KubeconfigError)
    return { reason: "invalid", message: error.message };
  if (error instanceof ApiError) return { reason: error.code === 403 ? "forbidden" : "error", message: error.message };
  return undefined;
}

export function errorOf({ reason, message }: Stop): Error {
  if (reason === "unknown-run") return new UnknownRunError(message);
  if (reason === "conflict") return new RunStateError(message);
  return reason === "invalid" ? new InputError(message) : new StopError(reason, message);
}
