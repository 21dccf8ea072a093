/** The kubeconfig, or a flag that picks from it, can't be used. */
export class KubeconfigError extends Error {}

/** The cluster as a whole can't be used, so no single object or kind is to blame. */
export class ClusterError extends Error {
  readonly reason: "unreachable" | "unauthorized";

  constructor(reason: ClusterError["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** A request was called off before it was first sent. */
export class NotSentError extends Error {}

export interface Status {
  kind?: string;
  reason?: string;
  message?: string;
  details?: { name?: string; causes?: { reason?: string; message?: string; field?: string }[] };
}

/** One request failed on a cluster that otherwise answers. `code` is 0 when no whole answer came. */
export class ApiError extends Error {
  readonly code: number;
  readonly status: Status | undefined;

  constructor(code: number, message: string, status?: Status) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** An absent route is also a 404. Only one that names the object proves that the object is absent. */
export function provesAbsent(error: unknown, name: string): boolean {
  return hasCode(error, 404) && error.status?.details?.name === name;
}

export function apiErrorFrom(code: number, body: string): ApiError {
  try {
    const status = JSON.parse(body) as Status;
    if (status.kind === "Status") return new ApiError(code, status.message || `HTTP ${code}`, status);
  } catch {
    // Proxies answer in HTML or plain text, which is not worth repeating.
  }
  return new ApiError(code, `the server answered HTTP ${code}`);
}
