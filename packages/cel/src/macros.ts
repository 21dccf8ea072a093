import { CelError } from "./error.ts";
import { LIMITS } from "./limits.ts";
import { APPEND, SORT_PAIRS } from "./lists.ts";
import { type Call, type Comprehension, children, type Expr, identifier } from "./tree.ts";

/** The accumulator of the parser's own macros. */
const RESULT = "@result";

export const TOO_DEEP = `the expression is nested more than ${LIMITS.depth} levels deep; simplify it`;

/** Rewrites `cel.bind` and `sort_by` in place as comprehensions, since the library has no way to add a macro. */
export function expandMacros(expr: Expr, depth = 0): void {
  if (depth > LIMITS.depth) throw new CelError("compile", TOO_DEEP);
  for (const child of children(expr)) expandMacros(child, depth + 1);
  if (expr.exprKind.case === "callExpr") expr.exprKind = expansion(expr.exprKind.value)?.exprKind ?? expr.exprKind;
}

function expansion({ function: name, target, args }: Call): Expr | undefined {
  const [first, second, third] = args;
  const variable = identifier(first);
  if (name === "bind" && identifier(target) === "cel") {
    if (!variable || !third || args.length > 3) throw misused("cel.bind(name, value, expression)");
    return loop({ iterRange: list(), iterVar: "@unused", accuVar: variable, accuInit: second, loopStep: first }, third);
  }
  if (name === "sort_by") {
    if (!target || !first || !variable || !second || third) throw misused("list.sort_by(name, key)");
    const loopStep = call(APPEND, accumulator(), list(list(second, first)));
    const pairs = { iterRange: target, iterVar: variable, accuVar: RESULT, accuInit: list(), loopStep };
    return loop(pairs, call(SORT_PAIRS, accumulator()));
  }
  if (name === "_+_" && variable === RESULT && second?.exprKind.case === "listExpr") return call(APPEND, ...args);
  return undefined;
}

function misused(form: string): CelError {
  return new CelError("compile", `wrong arguments; write ${form}`);
}

function loop(
  parts: Pick<Comprehension, "iterRange" | "iterVar" | "accuVar" | "accuInit" | "loopStep">,
  result: Expr,
): Expr {
  const loopCondition = node({
    case: "constExpr",
    value: { $typeName: "cel.expr.Constant", constantKind: { case: "boolValue", value: true } },
  });
  return node({
    case: "comprehensionExpr",
    value: { $typeName: "cel.expr.Expr.Comprehension", iterVar2: "", loopCondition, result, ...parts },
  });
}

function call(name: string, ...args: Expr[]): Expr {
  return node({ case: "callExpr", value: { $typeName: "cel.expr.Expr.Call", function: name, args } });
}

function list(...elements: Expr[]): Expr {
  return node({ case: "listExpr", value: { $typeName: "cel.expr.Expr.CreateList", elements, optionalIndices: [] } });
}

function accumulator(): Expr {
  return node({ case: "identExpr", value: { $typeName: "cel.expr.Expr.Ident", name: RESULT } });
}

function node(exprKind: Expr["exprKind"]): Expr {
  return { $typeName: "cel.expr.Expr", id: 0n, exprKind };
}
