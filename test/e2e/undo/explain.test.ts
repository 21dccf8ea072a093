import { expect } from "vitest";
import { installCrds } from "../../support/custom-resources.ts";
import { configMap, lease, pod } from "../../support/objects.ts";
import { json, OLD, test } from "./fixtures.ts";

const hoursUntil = (time: string) => Math.round((Date.parse(time) - Date.now()) / 3_600_000);

test("explain names each policy, ConditionalTTL and TTL that would take an object, and when", async ({
  cluster,
  namespace,
  kubesweep,
}) => {
  await installCrds(cluster);
  const policy = (name: string, spec: object) => ({
    apiVersion: "kubesweep.dev/v1alpha1",
    kind: "SweepPolicy",
    metadata: { name },
    spec: { rule: "select", selector: "app=old", action: "delete", every: "1h", ...spec },
  });
  const reference = { apiVersion: "v1", kind: "ConfigMap", name: "cart" };
  await namespace.createMany([
    configMap("cart", OLD, { metadata: { annotations: { "kubesweep.dev/ttl": "5h" } } }),
    policy("stale", { olderThan: "3h" }),
    policy("once", { every: undefined, action: undefined }),
    policy("suspended", { suspend: true }),
    policy("others", { selector: "app=other" }),
    {
      apiVersion: "cleaner.vtex.io/v1alpha1",
      kind: "ConditionalTTL",
      metadata: { name: "preview" },
      spec: { ttl: "48h", targets: [{ name: "cart", delete: true, includeWhenEvaluating: false, reference }] },
    },
  ]);
  const rules = [{ verbs: ["get", "list"], apiGroups: ["*"], resources: ["*"] }];
  const { token } = await cluster.identity(rules, namespace.name);
  const readOnly = { kubeconfig: cluster.kubeconfig({ namespace: namespace.name, token }) };

  const [answer, text] = await Promise.all([
    json(kubesweep, ["explain", "cm/cart"], readOnly),
    kubesweep(["explain", "cm/cart"]),
  ]);

  const inNamespace = (kind: string, name: string) => `${kind}/${namespace.name}/${name}`;
  expect(answer.claims.map(({ by, action, at }) => [by, action, at && hoursUntil(at)])).toEqual([
    [inNamespace("SweepPolicy", "once"), "report", undefined],
    [inNamespace("SweepPolicy", "stale"), "delete", 3],
    [inNamespace("ConditionalTTL", "preview"), "delete", 48],
    ["kubesweep expired", undefined, 5],
  ]);
  expect(answer.notes).toEqual([expect.stringContaining("Could not look at the clustersweeppolicies")]);
  expect(text.stdout).toMatch(/once reports it .* runs only when its spec changes/);
  expect(text.stdout).toMatch(/stale deletes it in [23]h/);
  for (const name of ["stale", "once", "suspended", "others"]) await namespace.delete("SweepPolicy", name);
});

test("explain names the guard that keeps an object, and from what", async ({ namespace, kubesweep }) => {
  await namespace.createMany([
    lease("marked", { "kubesweep.dev/keep": "true" }),
    configMap("mounted"),
    pod("api", {}, { spec: { volumes: [{ name: "config", configMap: { name: "mounted" } }] } }),
  ]);

  const objects = ["lease/marked", "cm/mounted", "pod/api", `ns/${namespace.name}`];
  const answers = await Promise.all(objects.map((object) => kubesweep(["explain", object])));

  expect(answers.map(({ stdout }) => stdout.trim().split("\n").at(-1))).toEqual([
    "The guard keep-marker keeps it from every run: marked kubesweep.dev/keep=true.",
    `The guard in-use keeps it from a run that doesn't lift it: used by Pod/${namespace.name}/api, in spec.volumes.configMap (--include in-use).`,
    "No guard would keep it from a run that selected it.",
    expect.stringMatching(/^The guard protected-kind .*\(--kinds '\*,Namespace'\)/),
  ]);
});

test("explain names the last run that deleted an object, and only one that did", async ({
  namespace,
  kubesweep,
  proxy,
  sweep,
}) => {
  const cli = (args) => kubesweep(args, { kubeconfig: proxy.kubeconfig() });
  await namespace.createMany([configMap("cart", OLD), configMap("unsaved", OLD)]);
  await sweep(["--no-backup"], cli);
  await namespace.createMany([configMap("cart", OLD), configMap("by-hand", OLD)]);
  proxy.intercept({ method: "GET", path: "by-hand" }, () => namespace.delete("ConfigMap", "by-hand"), { times: 1 });
  const id = await sweep([], cli);

  const [cart, unsaved, byHand] = await Promise.all(
    ["cart", "unsaved", "by-hand"].map((name) => cli(["explain", `cm/${name}`])),
  );

  expect(cart.stdout).toMatch(new RegExp(`was deleted \\w+ ago by run ${id}, policy select, for \\S+: `));
  expect(cart.stdout).toContain(`Undo: kubesweep restore ${id} ConfigMap/${namespace.name}/cart\n`);
  expect(unsaved.stdout).toContain("There is no backup of it.");
  expect(byHand).toMatchObject({ code: 1, stdout: expect.stringContaining("no run on record here deleted it") });
});
