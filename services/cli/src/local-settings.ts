/** How runs are executed in this process. Each but `backupKey` is the CLI flag of its name. */
export interface LocalSettings {
  /** In place of KUBECONFIG, ~/.kube/config and the pod's ServiceAccount. */
  kubeconfig?: string;
  context?: string;
  /** A user to impersonate. */
  as?: string;
  /** Requests in flight. 32 by default. */
  concurrency?: number;
  /** Requests a second. 0, the default, is unlimited. */
  qps?: number;
  /** The deadline of each request. 30 seconds by default. */
  requestTimeoutMs?: number;
  /** ~/.local/state/kubesweep/backups by default. */
  backupDir?: string;
  /** s3://BUCKET/PREFIX, for backups and finished runs' records. The AWS_ variables give the endpoint and credentials. */
  backupStore?: string;
  /** How long backups are kept. 7 by default. */
  backupDays?: number;
  /** Room for all backups. 2 GiB by default, and unlimited with `backupStore`. */
  backupLimitBytes?: number;
  /** In place of KUBESWEEP_BACKUP_KEY and the key file. */
  backupKey?: string;
}
