import type { parse } from "@bufbuild/cel";

export type Expr = NonNullable<ReturnType<typeof parse>["expr"]>;
type Kind<Case> = Extract<Expr["exprKind"], { case: Case }>["value"];
export type Call = Kind<"callExpr">;
export type Comprehension = Kind<"comprehensionExpr">;

export function children({ exprKind: { case: kind, value } }: Expr): Expr[] {
  switch (kind) {
    case "selectExpr":
      return present(value.operand);
    case "callExpr":
      return present(value.target, ...value.args);
    case "listExpr":
      return value.elements;
    case "structExpr":
      return value.entries.flatMap(({ keyKind, value }) =>
        present(keyKind.case === "mapKey" ? keyKind.value : undefined, value),
      );
    case "comprehensionExpr":
      return present(value.iterRange, value.accuInit, value.loopCondition, value.loopStep, value.result);
    default:
      return [];
  }
}

/** The name, if the expression is nothing but one. */
export function identifier(expr: Expr | undefined): string | undefined {
  return expr?.exprKind.case === "identExpr" ? expr.exprKind.value.name : undefined;
}

function present(...exprs: (Expr | undefined)[]): Expr[] {
  return exprs.filter((expr) => expr !== undefined);
}
