/** Under the API's root, for its clients. */
export function runPath(id: string): string {
  return `/runs/${encodeURIComponent(id)}`;
}
