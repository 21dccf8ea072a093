export { Backups, type StoredBackup, type Vault } from "./backups/backups.ts";
export { loadBackupKey } from "./backups/key.ts";
export { type RunContext, refOf, type Target } from "./context.ts";
export { markerOn } from "./guards/keep-marker.ts";
export { isSystemNamespace } from "./guards/system-namespace.ts";
export { brakeOf, type Host } from "./host.ts";
export { openWatchContext } from "./inquiry.ts";
export { judge, readsBody } from "./judge.ts";
export { backupKeyFile } from "./local/folders.ts";
export { LocalRuns } from "./local/local-runs.ts";
export { onBehalfOf, requestOf, tenantOf } from "./policy-object.ts";
export * from "./run/errors.ts";
export { Executor, retryDelay, tasksInFlight } from "./run/execute.ts";
export { approveRun, newRunId, recoverRun, startRun, stopRun } from "./run/machine.ts";
export * from "./run/report.ts";
export { summarise } from "./run/reporter.ts";
export {
  type Entry,
  overrules,
  RUN_FORMAT,
  type Run,
  type RunRequest,
  type Stage,
  type Task,
  type Work,
} from "./run/run.ts";
export { COLLECT_WITHIN_MS, RETENTION_MS, type RunStore, surplusRuns } from "./run/store.ts";
export * from "./runs.ts";
export { grantAdvice } from "./scope/gaps.ts";
export { catalogWith } from "./scope/kind-names.ts";
export { withoutSecrets } from "./secrets.ts";
export { warningTime } from "./stages/warn.ts";
export { StoredRuns } from "./stored-runs.ts";
export { jsonLines, plural, shellWord } from "./text.ts";
export * from "./undo/answers.ts";
export { claimOf, type Explained } from "./undo/claims.ts";
export { explain } from "./undo/explain.ts";
export { parseObjectName } from "./undo/inventory.ts";
export { restore } from "./undo/restore.ts";
