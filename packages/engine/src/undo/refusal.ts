import { type ApiError, type GroupKind, qualifiedKind } from "@kubesweep/kube";

/** Why the server refused a write. Validation and admission may quote the object, so of a Secret's only who and where. */
export function refusalText(kind: GroupKind, { code, message, status }: ApiError): string {
  if (qualifiedKind(kind) !== "Secret") return message.slice(0, 1000);
  const withheld = "(the rest is withheld, since it may quote the Secret)";
  const denial = /^.*?denied (the )?request/.exec(message)?.[0];
  if (denial) return `${denial} ${withheld}`;
  if (code < 400 || code === 403 || code === 404) return message.slice(0, 1000);
  const fields = status?.details?.causes?.flatMap(({ field }) => field ?? []) ?? [];
  return `the server answered HTTP ${code}${fields.length > 0 ? ` about ${fields.join(", ")}` : ""} ${withheld}`;
}
