export { type Agenda, type Due, type Narrow, partName } from "./agenda.ts";
export { type Backend, openBackend } from "./backend.ts";
export { sharedBudget } from "./budget.ts";
export { consume } from "./consume.ts";
export type { Call, CallResult, JobData, QueueName, Subject } from "./jobs.ts";
export { Pause } from "./pause.ts";
export { QueueRuns } from "./queue-runs.ts";
export { explained } from "./redis.ts";
export { agreeOnBackupKey, RedisVault } from "./redis-vault.ts";
