import { InputError, quoted } from "./input-error.ts";

const NAME = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const NAME_RULE = "at most 63 letters, digits, '-', '_' and '.', beginning and ending with a letter or digit";
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

/** Returns the key if Kubernetes would accept it on a label. */
export function labelKey(key: string): string {
  const slash = key.indexOf("/");
  if (slash >= 0 && !isDnsName(key.slice(0, slash))) {
    throw new InputError(`${quoted(key)} is not a label key: the part before '/' must be a lower-case DNS name`);
  }
  if (!NAME.test(key.slice(slash + 1))) throw new InputError(`${quoted(key)} is not a label key: use ${NAME_RULE}`);
  return key;
}

export function isLabelValue(value: string): boolean {
  return value === "" || NAME.test(value);
}

/** Returns the value if Kubernetes would accept it on a label. It may be empty. */
export function labelValue(value: string): string {
  if (isLabelValue(value)) return value;
  throw new InputError(`${quoted(value)} is not a label value: use ${NAME_RULE}`);
}

/** The value as `<` and `>` compare it: a 64-bit integer, or nothing. */
export function labelInteger(value: string): bigint | undefined {
  if (!/^\d+$/.test(value)) return undefined;
  const integer = BigInt(value);
  return integer < 2n ** 63n ? integer : undefined;
}

export function isDnsName(text: string): boolean {
  return text.length <= 253 && text.split(".").every((part) => DNS_LABEL.test(part));
}
