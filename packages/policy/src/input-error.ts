/** A bad flag, policy or manifest. Its message says how to mend it, and the CLI exits with 2. */
export class InputError extends Error {
  override readonly name: string = "InputError";
}

/** A file (or what stands for one, such as standard input) and a line in it, counted from 1. */
export interface Place {
  source: string;
  line: number;
}

/** The problem must not repeat the file's text, which may hold a Secret. */
export function errorAt({ source, line }: Place, problem: string): InputError {
  return new InputError(`${source}:${line}: ${problem}`);
}

/** Quotes a value for a message, on one line and cut short, since it may be a pasted file or someone's annotation. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 77)}...` : text);
}
