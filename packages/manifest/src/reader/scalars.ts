import {
  boolYaml11Tag,
  CORE_SCHEMA,
  defineScalarTag,
  intCoreTag,
  intYaml11Tag,
  mergeTag,
  NOT_RESOLVED,
  type Schema,
} from "js-yaml";

/** `0644`, `0o644` and `1_000` are integers; `12:30` is not. */
const integer = defineScalarTag(intYaml11Tag.tagName, {
  ...intYaml11Tag,
  resolve(source, explicit, tagName) {
    const value = source.includes(":") ? NOT_RESOLVED : intYaml11Tag.resolve(source, explicit, tagName);
    return value === NOT_RESOLVED ? intCoreTag.resolve(source, explicit, tagName) : value;
  },
});

/** JSON has no dates or bytes, so these stay text even when tagged. */
const textual = ["timestamp", "binary"].map((name) =>
  defineScalarTag(`tag:yaml.org,2002:${name}`, { resolve: (source) => source, identify: () => false }),
);

/** The dialect that Kubernetes reads: YAML 1.1's booleans, octals and merge keys, without its dates. */
export const KUBERNETES_SCHEMA: Schema = CORE_SCHEMA.withTags(boolYaml11Tag, integer, mergeTag, textual);
