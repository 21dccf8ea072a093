import { plural } from "@kubesweep/policy/text";

export function grouped(count: number): string {
  return count.toLocaleString("en");
}

/** `1 object`, `12,000 objects`. */
export function counted(count: number, noun: string): string {
  return plural(count, noun).replace(String(count), grouped(count));
}
