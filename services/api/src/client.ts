import { setTimeout as sleep } from "node:timers/promises";
import { InputError, type PolicyInput } from "@kubesweep/policy";
import {
  type Explanation,
  errorOf,
  type Question,
  type Report,
  type ReportQuery,
  type Restoration,
  type RestoreOptions,
  type Runs,
  type Stop,
  StopError,
  type Submission,
  type SubmitOptions,
  UnknownRunError,
} from "@kubesweep/run";
import { API_ROOT, LARGEST_PAGE } from "./limits.ts";
import { runPath } from "./run-path.ts";
import { send } from "./send.ts";

type Query = Record<string, string | number | undefined>;

const TIMEOUT_MS = 30_000;
/** For a run that this client has seen: long enough for the service, or its Redis, to restart. */
const PATIENCE_MS = 120_000;
const REMEMBERED_RUNS = 1000;

/** `Runs` over HTTP. */
export class RemoteRuns implements Runs {
  readonly #url: string;
  readonly #token: string;
  readonly #seen = new Set<string>();

  constructor(url: string, token: string | undefined) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new InputError(`--remote takes the service's URL, such as http://127.0.0.1:8080, not "${url}".`);
    }
    if (!token?.trim()) throw new InputError("Set KUBESWEEP_TOKEN to the service's token.");
    const { origin, pathname } = new URL(url);
    this.#url = origin + pathname.replace(/\/$/, "");
    this.#token = token.trim();
  }

  async submit(policy: PolicyInput, { idempotencyKey, requestedBy }: SubmitOptions = {}): Promise<Submission> {
    const headers = {
      "idempotency-key": idempotencyKey && encodeURIComponent(idempotencyKey),
      "x-requested-by": requestedBy && encodeURIComponent(requestedBy),
    };
    const submission = await this.#call<Submission>("POST", "/runs", { body: policy, headers });
    for (const id of submission.ids) this.#remember(id);
    return submission;
  }

  async get(
    id: string,
    { waitMs = 0, offset = 0, limit = Number.POSITIVE_INFINITY, ...filter }: ReportQuery = {},
  ): Promise<Report> {
    const page = (from: number, wait: number): Promise<Report> =>
      this.#page(
        id,
        { ...filter, offset: offset + from, limit: Math.min(limit - from, LARGEST_PAGE), wait: `${wait}ms` },
        wait,
      );
    const report = await page(0, Math.ceil(waitMs));
    for (let from = LARGEST_PAGE; from < Math.min(limit, report.total - offset); from += LARGEST_PAGE) {
      report.objects.push(...(await page(from, 0)).objects);
    }
    return report;
  }

  list(query: { policy?: string; limit?: number } = {}): Promise<Report[]> {
    return this.#call("GET", "/runs", { query });
  }

  async approve(id: string): Promise<void> {
    await this.#call("POST", `${runPath(id)}/approve`);
  }

  async cancel(id: string): Promise<void> {
    await this.#call("POST", `${runPath(id)}/cancel`);
  }

  async startRestore(id: string, options: RestoreOptions = {}): Promise<Submission> {
    const submission = await this.#restore<Submission>(id, { ...options, wait: false }, TIMEOUT_MS);
    this.#remember(submission.id);
    return submission;
  }

  restore(id: string, options: RestoreOptions = {}): Promise<Restoration> {
    return this.#restore(id, options, 0);
  }

  explain(question: Question): Promise<Explanation> {
    return this.#call("GET", "/explain", { query: { ...question }, timeoutMs: 0 });
  }

  async setPaused(paused: boolean): Promise<void> {
    await this.#call("POST", paused ? "/pause" : "/resume");
  }

  async close(): Promise<void> {}

  #restore<T>(
    id: string,
    { requestedBy, ...body }: RestoreOptions & { wait?: boolean },
    timeoutMs: number,
  ): Promise<T> {
    const headers = { "x-requested-by": requestedBy && encodeURIComponent(requestedBy) };
    return this.#call("POST", `${runPath(id)}/restore`, { body, headers, timeoutMs });
  }

  async #page(id: string, query: Query, waitMs: number): Promise<Report> {
    const giveUpAt = performance.now() + PATIENCE_MS;
    for (;;) {
      try {
        const report = await this.#call<Report>("GET", runPath(id), { query, timeoutMs: waitMs + TIMEOUT_MS });
        if (report.finishedAt) this.#seen.delete(id);
        else this.#remember(id);
        return report;
      } catch (error) {
        if (!this.#seen.has(id)) throw error;
        if (error instanceof UnknownRunError) {
          throw new StopError(
            "error",
            `Run ${id} was lost, with any backup that it had in Redis: the service's Redis was wiped. Some of it may be done; run it again.`,
          );
        }
        if (!(error instanceof StopError && error.reason === "unreachable") || performance.now() > giveUpAt)
          throw error;
        await sleep(500);
      }
    }
  }

  #remember(id: string): void {
    if (this.#seen.add(id).size > REMEMBERED_RUNS) this.#seen.delete(this.#seen.values().next().value as string);
  }

  async #call<T>(
    method: "GET" | "POST",
    path: string,
    {
      query = {},
      body,
      headers,
      timeoutMs = TIMEOUT_MS,
    }: { query?: Query; body?: object; headers?: Record<string, string | undefined>; timeoutMs?: number } = {},
  ): Promise<T> {
    const pairs = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, String(value)]],
    );
    let code: number;
    let answer: { error?: Stop } | undefined;
    try {
      const response = await send(`${this.#url}${API_ROOT}${path}?${new URLSearchParams(pairs)}`, {
        method,
        headers: { ...headers, authorization: `Bearer ${this.#token}`, "content-type": body && "application/json" },
        body: JSON.stringify(body),
        timeoutMs,
      });
      code = response.code;
      answer = response.json as typeof answer;
    } catch (error) {
      const { message, code: errno } = error as NodeJS.ErrnoException;
      throw new StopError(
        "unreachable",
        `Can't reach kubesweep at ${this.#url}: ${message || errno}. Is \`kubesweep serve\` running there?`,
      );
    }
    if (answer?.error?.reason) throw errorOf(answer.error);
    if (answer && code < 300) return answer as T;
    throw new StopError(
      code >= 500 ? "unreachable" : "error",
      `${this.#url} answered HTTP ${code}, and not as kubesweep does. Check --remote.`,
    );
  }
}
