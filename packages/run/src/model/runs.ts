import type { Outcome } from "@kubesweep/plan/outcome";
import type { PolicyInput } from "@kubesweep/policy";
import type { Explanation, Question, Restoration, RestoreOptions } from "./answers.ts";
import { isSettled, type Report } from "./report.ts";

export interface SubmitOptions {
  /** Submitting again with the same key starts nothing, and returns the same runs. */
  idempotencyKey?: string;
  /** Shown in the report. It is a label, not an identity. */
  requestedBy?: string;
}

export interface Submission {
  id: string;
  /** A run for each of the policy's `clusters`. The first is `id`. */
  ids: string[];
}

export interface ReportQuery {
  /** First wait up to this long for the run to end or be held. */
  waitMs?: number;
  /** Only objects whose kind, namespace, name, reason or message contains this, in any case. */
  search?: string;
  outcome?: Outcome;
  offset?: number;
  /** All objects by default; 0 for none. */
  limit?: number;
}

/** Runs, wherever they are executed: in this process, or by a service. */
export interface Runs {
  /** Checks the policy and starts it. Its `action` must be set. */
  submit(policy: PolicyInput, options?: SubmitOptions): Promise<Submission>;
  get(id: string, query?: ReportQuery): Promise<Report>;
  /** Newest first, without their objects. */
  list(query?: { policy?: string; limit?: number }): Promise<Report[]>;
  /** Lets a held run go on, past a limit too. */
  approve(id: string): Promise<void>;
  cancel(id: string): Promise<void>;
  /** Starts a run that creates again what the run `id` deleted. */
  startRestore(id: string, options?: RestoreOptions): Promise<Submission>;
  /** The same, and waits for it. */
  restore(id: string, options?: RestoreOptions): Promise<Restoration>;
  explain(question: Question): Promise<Explanation>;
  close(): Promise<void>;
}

export interface FollowOptions {
  /** Cancels the run. The report of what went until then is still returned. */
  signal?: AbortSignal;
  /** Called a few times a second, with a report that has no objects. */
  onProgress?: (report: Report) => void;
}

const PROGRESS_MS = 200;

/** Waits until a run has ended or is held, and returns its report without objects. */
export async function follow(runs: Runs, id: string, { signal, onProgress }: FollowOptions = {}): Promise<Report> {
  let cancelling: Promise<void> | undefined;
  const cancel = (): void => {
    cancelling ??= runs.cancel(id);
    cancelling.catch(() => undefined);
  };
  signal?.addEventListener("abort", cancel);
  try {
    for (;;) {
      if (signal?.aborted) cancel();
      await cancelling;
      const report = await runs.get(id, { waitMs: PROGRESS_MS, limit: 0 });
      onProgress?.(report);
      if (isSettled(report.state) && !(report.state === "held" && signal?.aborted)) return report;
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
