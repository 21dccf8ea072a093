export { Cluster, type ClusterOptions, Clusters } from "./cluster.ts";
export { DEFAULT_CONCURRENCY } from "./connection.ts";
export {
  type Catalog,
  findResource,
  forgetCatalog,
  loadCatalog,
  resourceOf,
  type ServedResource,
} from "./discovery.ts";
export { ApiError, ClusterError, hasCode, KubeconfigError, NotSentError, provesAbsent } from "./errors.ts";
export { type EventDetails, postEvent } from "./events.ts";
export { exportKubeconfig } from "./export-kubeconfig.ts";
export { isEmpty, listAll, listPages, type Page } from "./list.ts";
export * from "./object.ts";
export { nameSelector } from "./path.ts";
export { forgetGrants, type Grant, grantFor } from "./permissions.ts";
export * from "./resources.ts";
export { BUDGET_SLACK_MS, type Budget, localBudget } from "./throttle.ts";
export { createObject, deleteObject, getObject, patchObject, writeStatus } from "./verbs.ts";
export { observe } from "./watch.ts";
