export const OUTCOMES = ["planned", "deleted", "gone", "cascaded", "kept", "failed"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What to add to a policy so that a guard lets go of an object. */
export interface Lift {
  field: "include" | "kinds" | "namespaces";
  values: string[];
}

/** A lift as the command line takes it. */
export function liftAsFlag({ field, values }: Lift): string {
  const text = values.join(",");
  return `${field === "namespaces" ? "-n" : `--${field}`} ${text.includes("*") ? `'${text}'` : text}`;
}

/** A lift as a policy's YAML takes it. */
export function liftAsField({ field, values }: Lift): string {
  return `${field}: [${values.map((value) => (value.includes("*") ? `"${value}"` : value)).join(", ")}]`;
}
