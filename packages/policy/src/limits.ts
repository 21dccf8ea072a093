/** How much input kubesweep accepts. Anything larger is an InputError. */
export const LIMITS = {
  /** Bytes in all the files, folders and standard input of one command together. */
  manifestBytes: 64 * 1024 * 1024,
  /** Levels of mappings and lists in one document. */
  nesting: 100,
  /** Keys and list entries in one document, which is parsed whole. A stream of documents may hold any number. */
  documentEntries: 3_000_000,
  /** Values that aliases may add to one document by repeating what an anchor holds. */
  aliasedValues: 1_000_000,
  /** Characters in a label or field selector, which must fit in a URL. */
  selectorLength: 4096,
  /** Characters in a CEL expression. */
  expressionLength: 4096,
  /** Characters in a kind's name with its group. */
  kindLength: 317,
  /** Characters in a duration. */
  durationLength: 64,
} as const;
