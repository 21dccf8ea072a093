import { type CelInput, celList, celMap } from "@bufbuild/cel";
import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { refuse } from "./evaluation.ts";

/** Stands in the bindings for a value that expressions may not see. Any read of it is an error, never false. */
export class Withheld {
  /** A noun phrase for the message, as in "a Secret's data". */
  readonly what: string;

  constructor(what: string) {
    this.what = what;
  }
}

/** Presents JSON to CEL. An object's fields are converted when they are read, so its size costs nothing. */
export function toCel(value: unknown): CelInput {
  if (typeof value === "number") return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? BigInt(value) : value;
  if (typeof value !== "object" || value === null) return (value ?? null) as CelInput;
  if (value instanceof Withheld) return refuse(`${value.what} is withheld from expressions`);
  if (value instanceof Date) return timestampFromDate(value);
  return Array.isArray(value) ? celList(value.map(toCel)) : celMap(new LazyFields(value as Record<string, unknown>));
}

/** Only own fields count: a label may be called `constructor`. */
class LazyFields implements ReadonlyMap<string, CelInput> {
  readonly #fields: Record<string, unknown>;
  #converted?: Map<string, CelInput>;

  constructor(fields: Record<string, unknown>) {
    this.#fields = fields;
  }

  get size(): number {
    return [...this.keys()].length;
  }

  has(key: string): boolean {
    return typeof key === "string" && Object.hasOwn(this.#fields, key) && this.#fields[key] !== undefined;
  }

  get(key: string): CelInput | undefined {
    if (!this.has(key)) return undefined;
    this.#converted ??= new Map();
    if (!this.#converted.has(key)) this.#converted.set(key, toCel(this.#fields[key]));
    return this.#converted.get(key);
  }

  *keys(): MapIterator<string> {
    for (const key of Object.keys(this.#fields)) if (this.has(key)) yield key;
  }

  *entries(): MapIterator<[string, CelInput]> {
    for (const key of this.keys()) yield [key, this.get(key) ?? null];
  }

  values(): MapIterator<CelInput> {
    return new Map(this).values();
  }

  forEach(visit: (value: CelInput, key: string, map: ReadonlyMap<string, CelInput>) => void): void {
    new Map(this).forEach(visit);
  }

  [Symbol.iterator](): MapIterator<[string, CelInput]> {
    return this.entries();
  }
}
