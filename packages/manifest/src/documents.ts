import { checkSize, readTexts } from "./reader/files.ts";
import { type Document, eachDocument } from "./reader/parse.ts";

export type { Document };

/** Reads files, folders and `-` for standard input. */
export async function readDocuments(paths: string[]): Promise<Document[]> {
  const files: Document[][] = [];
  for await (const { text, source } of readTexts(paths)) files.push(parseDocuments(text, source));
  return files.flat();
}

/**
 * Parses YAML or JSON as Kubernetes does, but refuses any repeated key: a second `selector` in a policy must not
 * replace the first unnoticed. `source` names the text in errors.
 */
export function parseDocuments(text: string, source: string): Document[] {
  checkSize(text.length);
  return [...eachDocument(text, source, "refuse")];
}
