import { once } from "node:events";
import { openSync } from "node:fs";
import { createInterface } from "node:readline";
import { ReadStream } from "node:tty";

/** Undefined when no person can be asked. A manifest may have come down stdin, so the answer is read from the terminal. */
function keyboard(): NodeJS.ReadStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  if (process.stdin.isTTY) return process.stdin;
  try {
    return process.stdin.readableEnded
      ? new ReadStream(openSync(process.platform === "win32" ? "CONIN$" : "/dev/tty", "r"))
      : undefined;
  } catch {
    return undefined;
  }
}

/** Asks a question whose default is no. Undefined if there is no terminal to ask on. */
export async function confirm(question: string, signal?: AbortSignal): Promise<boolean | undefined> {
  const input = keyboard();
  if (!input) return undefined;
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input, signal });
  const [answer = ""] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  lines.close();
  if (input !== process.stdin) input.destroy();
  return /^y(es)?$/i.test(answer.trim());
}
