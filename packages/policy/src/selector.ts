import { InputError, quoted } from "./input-error.ts";
import { labelInteger, labelKey, labelValue } from "./label.ts";
import { LIMITS } from "./limits.ts";

type Term =
  | { key: string; test: "exists" | "absent" }
  | { key: string; test: "in" | "notin"; values: readonly string[] }
  | { key: string; test: "<" | ">"; bound: bigint };

/** Terms that must all hold. There is at least one, so no selector matches everything by accident. */
export type Selector = readonly Term[];

/** The structured form that Kubernetes objects carry. */
export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

const TOKEN = /[!=]=|[=!(),<>]|[^=!(),<> \t\r\n]+/g;
const SYMBOL = /^[=!(),<>]/;

/** Accepts what the API server accepts in `labelSelector`, except for the empty selector. */
export function parseSelector(text: string): Selector {
  if (text.length > LIMITS.selectorLength) {
    throw new InputError(`the selector is longer than ${LIMITS.selectorLength} characters; use fewer terms or values`);
  }
  const tokens: string[] = text.match(TOKEN) ?? [];
  if (tokens.length === 0) {
    throw new InputError("the selector is empty and would match everything; name a label, as in app=shop");
  }
  try {
    const terms = [takeTerm(tokens)];
    while (take(tokens, ",")) terms.push(takeTerm(tokens));
    if (tokens.length > 0) throw expected("',' or the end", tokens);
    return terms;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`invalid selector ${quoted(text)}: ${error.message}`) : error;
  }
}

function takeTerm(tokens: string[]): Term {
  const negated = take(tokens, "!");
  const word = takeWord(tokens);
  if (word === "") throw expected("a label key", tokens);
  const key = labelKey(word);
  if (negated) return { key, test: "absent" };
  if (tokens.length === 0 || tokens[0] === ",") return { key, test: "exists" };
  if (take(tokens, "=") || take(tokens, "==")) return { key, test: "in", values: [takeValue(tokens)] };
  if (take(tokens, "!=")) return { key, test: "notin", values: [takeValue(tokens)] };
  if (take(tokens, "in")) return { key, test: "in", values: takeValues(tokens) };
  if (take(tokens, "notin")) return { key, test: "notin", values: takeValues(tokens) };
  if (take(tokens, "<")) return { key, test: "<", bound: takeBound(tokens) };
  if (take(tokens, ">")) return { key, test: ">", bound: takeBound(tokens) };
  throw expected("=, ==, !=, in, notin, < or >", tokens);
}

function takeValues(tokens: string[]): string[] {
  if (!take(tokens, "(")) throw expected("'('", tokens);
  const values = [takeValue(tokens)];
  while (take(tokens, ",")) values.push(takeValue(tokens));
  if (!take(tokens, ")")) throw expected("',' or ')'", tokens);
  // Kubernetes 1.34 and older read commas in pairs, and refuse a list that ends in a whole pair.
  const finalCommas = values.length - 1 - values.findLastIndex((value, index) => value !== "" || index === 0);
  if (finalCommas > 0 && finalCommas % 2 === 0) throw new InputError("remove a comma before ')'");
  return values;
}

function takeBound(tokens: string[]): bigint {
  const bound = labelInteger(tokens[0] ?? "");
  if (bound === undefined) throw expected("a whole number from 0 up, within 64 bits", tokens);
  takeValue(tokens);
  return bound;
}

function takeValue(tokens: string[]): string {
  return labelValue(takeWord(tokens));
}

/** Gives "" where a symbol or the end comes next. */
function takeWord(tokens: string[]): string {
  return SYMBOL.test(tokens[0] ?? "") ? "" : (tokens.shift() ?? "");
}

function take(tokens: string[], token: string): boolean {
  if (tokens[0] !== token) return false;
  tokens.shift();
  return true;
}

function expected(what: string, [found]: string[]): InputError {
  return new InputError(`expected ${what}, found ${found === undefined ? "the end" : quoted(found)}`);
}

export function matchesSelector(selector: Selector, labels: Record<string, string> | undefined): boolean {
  for (const term of selector) {
    const value = labels && Object.hasOwn(labels, term.key) ? labels[term.key] : undefined;
    if (!holds(term, value)) return false;
  }
  return true;
}

function holds(term: Term, value: string | undefined): boolean {
  if (value === undefined) return term.test === "absent" || term.test === "notin";
  switch (term.test) {
    case "exists":
      return true;
    case "absent":
      return false;
    case "in":
      return term.values.includes(value);
    case "notin":
      return !term.values.includes(value);
    default: {
      const integer = labelInteger(value);
      return integer !== undefined && (term.test === "<" ? integer < term.bound : integer > term.bound);
    }
  }
}

/** The labels that an object must carry to match. With none, the selector matches objects that nobody labelled. */
export function positiveKeys(selector: Selector): string[] {
  return [...new Set(selector.filter((term) => !holds(term, undefined)).map((term) => term.key))];
}

/** The selector for exactly what this one does not match. Only a single term has one, and not `<` or `>`. */
export function complementOf([term, ...others]: Selector): string | undefined {
  if (!term || others.length > 0 || "bound" in term) return undefined;
  if ("values" in term) return `${term.key} ${term.test === "in" ? "notin" : "in"} (${term.values.join(",")})`;
  return term.test === "exists" ? `!${term.key}` : term.key;
}

/** Spells a structured selector as a string. Every key and value is checked first, so none can add a term. */
export function selectorText({ matchLabels, matchExpressions }: LabelSelector): string {
  const text = [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => `${labelKey(key)}=${labelValue(value)}`),
    ...(matchExpressions ?? []).map(({ key, operator, values }) => termText(labelKey(key), operator, values ?? [])),
  ].join(",");
  parseSelector(text);
  return text;
}

function termText(key: string, operator: string, values: string[]): string {
  if (operator === "In" || operator === "NotIn") {
    if (values.length === 0) throw new InputError(`${operator} on ${key} needs at least one value`);
    return `${key} ${operator.toLowerCase()} (${[...new Set(values.map(labelValue))].join(",")})`;
  }
  if (operator === "Exists" || operator === "DoesNotExist") {
    if (values.length > 0)
      throw new InputError(`${operator} on ${key} takes no values; remove them, or use In or NotIn`);
    return operator === "Exists" ? key : `!${key}`;
  }
  throw new InputError(`${quoted(operator)} is not a selector operator; use In, NotIn, Exists or DoesNotExist`);
}
