import type { Expression } from "@kubesweep/cel";
import { InputError } from "./input-error.ts";

/** CEL is loaded here, on first use: most runs have no expression. */
export async function compileWhere(source: string): Promise<Expression> {
  const { CelError, compile } = await import("@kubesweep/cel");
  try {
    return compile(source, ["object", "time"]);
  } catch (error) {
    throw error instanceof CelError ? new InputError(`where: ${error.message}`) : error;
  }
}
