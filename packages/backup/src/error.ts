/** A backup can't be made or read. The message says what to do. */
export class BackupError extends Error {}
