import { parse } from "@bufbuild/cel";
import { CelError } from "./error.ts";
import { LIMITS } from "./limits.ts";
import { expandMacros, TOO_DEEP } from "./macros.ts";
import type { Expr } from "./tree.ts";

/** Parses source into a tree with every macro expanded. */
export function parseExpression(source: string): Expr {
  if (source.trim() === "") throw new CelError("compile", "the expression is empty");
  if (source.length > LIMITS.length) {
    throw new CelError("compile", `the expression is longer than ${LIMITS.length} characters; shorten it`);
  }
  const tree = parsed(source);
  expandMacros(tree);
  return tree;
}

function parsed(source: string): Expr {
  try {
    // The parser ends a comment only at a line break.
    return parse(`${source}\n`).expr;
  } catch (error) {
    const { name, message } = error as Error;
    throw new CelError("compile", name === "RangeError" ? TOO_DEEP : message.replace("<input>:", "syntax error at "));
  }
}
