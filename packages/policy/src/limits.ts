/** How much input kubesweep accepts. Anything larger is an InputError. */
export const LIMITS = {
  /** Bytes in all the files, folders and standard input of one command together. */
  manifestBytes: 64 * 1024 * 1024,
  /** Levels of mappings and lists in one document. The deepest CRDs in common use have about 40. */
  nesting: 100,
  /** Values that aliases may add to one document by repeating what an anchor holds. */
  aliasedValues: 1_000_000,
  /** Characters in a label or field selector, which must fit in a URL. */
  selectorLength: 4096,
  /** Characters in a CEL expression. */
  expressionLength: 4096,
  /** Characters in a duration. */
  durationLength: 64,
} as const;
