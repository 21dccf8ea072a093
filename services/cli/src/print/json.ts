import { jsonLines } from "@kubesweep/policy";

/** Indented, with each of a report's objects on one line. It waits for a pipe, in which pieces would pile up. */
export async function printJson(value: unknown): Promise<void> {
  for (const piece of piecesOf(value, "")) await new Promise((written) => process.stdout.write(piece, written));
  process.stdout.write("\n");
}

function* piecesOf(value: unknown, indent: string): Generator<string> {
  const isList = Array.isArray(value);
  const members = Object.entries(typeof value === "object" ? (value ?? {}) : {}).filter(
    ([, member]) => member !== undefined,
  );
  if (members.length === 0) return yield JSON.stringify(value);
  const inner = `${indent}  `;
  yield isList ? "[" : "{";
  for (const [index, [name, member]] of members.entries()) {
    yield `${index > 0 ? "," : ""}\n${inner}${isList ? "" : `${JSON.stringify(name)}: `}`;
    yield* name === "objects" && Array.isArray(member) ? jsonLines(member, inner) : piecesOf(member, inner);
  }
  yield `\n${indent}${isList ? "]" : "}"}`;
}
