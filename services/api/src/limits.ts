export const API_ROOT = "/api/v1";
export const DEFAULT_PAGE = 1000;
export const LARGEST_PAGE = 10_000;
export const LONGEST_WAIT_MS = 10 * 60_000;
/** About 150,000 wanted objects. */
export const LARGEST_BODY_BYTES = 16 * 2 ** 20;
export const LONGEST_SEARCH = 500;
export const MOST_RUNS_LISTED = 1000;
