import { environment } from "./environment.ts";
import { CelError } from "./error.ts";
import { type Call, children, type Expr, identifier } from "./tree.ts";

/** For each variable that an expression uses, the top-level fields that it may read. */
export type Reads = Map<string, Set<string> | "all">;

const TYPES = new Set(["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"]);
/** The planner handles these itself, so the environment doesn't list them. */
const SYNTAX = new Set(["_[_]", "_?_:_", "_&&_", "_||_", "@not_strictly_false"]);
const MACROS = new Set(["all", "exists", "exists_one", "map", "filter"]);

/** Refuses names and functions that don't exist, which the library would notice only when evaluation reached them. */
export function check(root: Expr, variables: string[]): Reads {
  const reads: Reads = new Map();

  function visit(expr: Expr, locals: string[], field?: string): void {
    const { case: kind, value } = expr.exprKind;
    const isDeclared = (name: string): boolean => locals.includes(name) || variables.includes(name);
    if (kind === "identExpr") {
      if (locals.includes(value.name)) return;
      if (variables.includes(value.name)) addRead(reads, value.name, field);
      else if (!TYPES.has(value.name)) throw invalid(`unknown name ${value.name}; use ${variables.join(", ")}`);
      return;
    }
    if (kind === "selectExpr" && !isDeclared("google") && isMessageType(dottedName(expr))) return;
    if (kind === "structExpr" && value.messageName && !isMessageType(value.messageName)) {
      throw invalid(`unknown type ${value.messageName}`);
    }
    const qualified = kind === "callExpr" && checkCall(value);
    for (const child of qualified ? value.args : children(expr)) {
      visit(child, [...locals, ...boundFor(child, expr)], fieldTaken(child, expr));
    }
  }

  visit(root, []);
  return reads;
}

function addRead(reads: Reads, variable: string, field: string | undefined): void {
  const fields = reads.get(variable) ?? new Set<string>();
  reads.set(variable, fields === "all" || field === undefined ? "all" : fields.add(field));
}

/** The names that a comprehension gives to one of its parts. */
function boundFor(child: Expr, { exprKind: { case: kind, value } }: Expr): string[] {
  if (kind !== "comprehensionExpr" || child === value.iterRange || child === value.accuInit) return [];
  return child === value.result ? [value.accuVar] : [value.accuVar, value.iterVar];
}

/** The one field that `x.f`, `x["f"]` or `"f" in x` takes from x. */
function fieldTaken(child: Expr, { exprKind: { case: kind, value } }: Expr): string | undefined {
  if (kind === "selectExpr") return value.field;
  if (kind !== "callExpr") return undefined;
  const [left, right] = value.args;
  if (value.function === "_[_]" && child === left) return stringLiteral(right);
  return value.function === "@in" && child === right ? stringLiteral(left) : undefined;
}

/** Says whether the call's target is only part of the function's name, as in `strings.quote(s)`. */
function checkCall({ function: name, target, args }: Call): boolean {
  if (SYNTAX.has(name)) return false;
  if (name === "has") throw invalid("has() takes a field, as in has(object.spec); for a key, write 'key' in map");
  if (MACROS.has(name)) throw invalid(`wrong arguments; write list.${name}(name, expression)`);
  const qualified = environment.funcs.find(`${identifier(target)}.${name}`);
  const overloads = qualified ?? environment.funcs.find(name);
  if (!overloads) throw invalid(`unknown function ${name}`);
  const isMethod = target !== undefined && !qualified;
  if (![...overloads].some((func) => func.arguments.length === args.length && Boolean(func.target) === isMethod)) {
    throw invalid(`wrong arguments; write ${[...overloads].map((func) => func.id).join(" or ")}`);
  }
  return qualified !== undefined;
}

function stringLiteral(expr: Expr | undefined): string | undefined {
  const constant = expr?.exprKind.case === "constExpr" ? expr.exprKind.value.constantKind : undefined;
  return constant?.case === "stringValue" ? constant.value : undefined;
}

function dottedName(expr: Expr | undefined): string {
  if (expr?.exprKind.case !== "selectExpr") return identifier(expr) ?? "";
  return `${dottedName(expr.exprKind.value.operand)}.${expr.exprKind.value.field}`;
}

function isMessageType(name: string): boolean {
  return environment.registry.getMessage(name) !== undefined;
}

function invalid(problem: string): CelError {
  return new CelError("compile", problem);
}
