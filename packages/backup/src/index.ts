export { Backups } from "./backups.ts";
export type * from "./chunk.ts";
export { BackupError } from "./error.ts";
export { FileVault } from "./file-vault.ts";
export type { BackupKey } from "./key.ts";
export { loadBackupKey } from "./key.ts";
export { ListedLedger } from "./listed-ledger.ts";
export { openStore } from "./store-url.ts";
export * from "./vault.ts";
