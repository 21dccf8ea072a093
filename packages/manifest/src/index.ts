export { parseDocuments, readDocuments } from "./documents.ts";
export { readManifest } from "./manifest.ts";
export { buildPruneSpec, formatPruneSpec } from "./prune-spec.ts";
export { eachDocument } from "./reader/parse.ts";
