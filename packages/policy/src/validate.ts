import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { InputError } from "./input-error.ts";
import { didYouMean } from "./suggest.ts";

const MOST_PROBLEMS = 5;

/** Checks users' input against a schema, and says of each problem where it is and how to mend it. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  // A misspelt field is also a missing one, and the spelling is the better clue.
  const { issues } = result.error;
  const unknown = issues.filter((issue) => issue.code === "unrecognized_keys");
  const problems = (unknown.length > 0 ? unknown : issues).slice(0, MOST_PROBLEMS).map((issue) => {
    const where = toDotPath(issue.path);
    return `${where ? `${where}: ` : ""}${describe(issue, schema)}`;
  });
  throw new InputError(problems.join("\n"));
}

function describe(issue: z.core.$ZodIssue, root: z.ZodType): string {
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys
        .slice(0, MOST_PROBLEMS)
        .map((key) => `unknown field ${quote(key)}.${placeFor(key, root, issue.path)}`)
        .join(" ");
    case "invalid_value": {
      const allowed = issue.values.map(String);
      if (issue.input === undefined) return `missing. Write ${allowed.join(" or ")}.`;
      const typed = String(issue.input);
      return `${quote(typed)} is not ${allowed.join(" or ")}.${didYouMean(typed, allowed)}`;
    }
    case "invalid_type":
      if (issue.input === undefined) return "missing.";
      if (issue.input === null) return "has no value. Give it one, check its indentation, or remove it.";
      return `must be ${EXPECTED[issue.expected] ?? issue.expected}.`;
    default:
      return issue.message;
  }
}

const EXPECTED: Record<string, string> = {
  array: "a list, such as [a, b]",
  boolean: "true or false, without quotes",
  int: "a whole number",
  number: "a number, without quotes",
  object: "a mapping of fields",
  string: "text. Quote it, and give a duration its unit, as in 10m",
};

function placeFor(key: string, root: z.ZodType, path: PropertyKey[]): string {
  if (fieldsAt(root, [...path, "spec"]).includes(key)) return " Indent it under spec.";
  return didYouMean(key, fieldsAt(root, path));
}

function fieldsAt(schema: unknown, path: PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional) return fieldsAt(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) return fieldsAt(schema.element, path.slice(1));
  if (!(schema instanceof z.ZodObject)) return [];
  const [field, ...rest] = path;
  return field === undefined ? Object.keys(schema.shape) : fieldsAt(schema.shape[String(field)], rest);
}

function quote(text: string): string {
  return JSON.stringify(text.slice(0, 80));
}
