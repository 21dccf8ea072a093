export { Backups, type Chunk, type RunStanding, type SavedObject } from "./backups.ts";
export { BackupError } from "./error.ts";
export { FileVault } from "./file-vault.ts";
export { loadBackupKey } from "./key.ts";
export * from "./vault.ts";
