export const OUTCOMES = ["planned", "deleted", "gone", "cascaded", "kept", "failed"] as const;
/** A run that restores has these, beside `planned` and `failed`. */
export const RESTORED_OUTCOMES = ["restored", "exists", "skipped"] as const;
export const ALL_OUTCOMES = [...OUTCOMES, ...RESTORED_OUTCOMES];
export type Outcome = (typeof ALL_OUTCOMES)[number];
export type Counts = Record<(typeof OUTCOMES)[number], number> & Partial<Record<Outcome, number>>;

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
