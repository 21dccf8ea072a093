import { loadAll } from "js-yaml";
import { expect } from "vitest";
import { pod } from "../../support/objects.ts";
import type { Json } from "../../testbed/api.ts";
import type { Cluster } from "../../testbed/cluster.ts";
import { CHART, SERVICES, test } from "./release.ts";

/** Of questions written `VERB RESOURCE[.GROUP][/SUBRESOURCE] [NAMESPACE [NAME]]`, those that the account may do. */
async function allowed(cluster: Cluster, account: string, questions: string[]): Promise<string[]> {
  const answers = questions.map(async (question) => {
    const [verb, path, namespace, name] = question.split(" ");
    const [, resource, group, subresource] = /^([^./]+)(?:\.([^/]+))?(?:\/(.+))?$/.exec(path);
    const resourceAttributes = { verb, group, resource, subresource, namespace, name };
    const body = { spec: { user: `system:serviceaccount:${account}`, resourceAttributes } };
    const { status } = await cluster.api.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { body });
    return status.allowed ? [question] : [];
  });
  return (await Promise.all(answers)).flat();
}

test("each account has the rights and the secrets that it needs, and is refused the rest", async ({
  cluster,
  namespace,
  release,
}) => {
  await release.deploy({ tenants: { namespaces: [namespace.name] } });
  const own = release.namespace.name;
  const impersonateTenant = "impersonate serviceaccounts shop kubesweep-tenant";
  const listPolicies = "list sweeppolicies.kubesweep.dev";
  const needs = {
    watcher: [listPolicies, "list secrets", "watch pods", impersonateTenant],
    worker: [
      listPolicies,
      "list secrets",
      "delete pods",
      "create events",
      "patch sweeppolicies.kubesweep.dev/status",
      impersonateTenant,
    ],
    api: [listPolicies, `patch configmaps ${own} kubesweep-pause`],
  };
  const nobodys = [
    ...["create pods", "patch deployments.apps", "update secrets", "deletecollection pods", "create pods/exec"],
    ...["create serviceaccounts/token", "impersonate serviceaccounts kube-system default", "impersonate groups"],
    ...["patch sweeppolicies.kubesweep.dev", "bind clusterroles.rbac.authorization.k8s.io", `create configmaps ${own}`],
    ...[`patch configmaps ${own} other`, "patch configmaps shop kubesweep-pause"],
  ];
  const questions = [...new Set(Object.values(needs).flat()), ...nobodys];
  for (const service of SERVICES) {
    const account = `${own}:${(await release.pod(service)).spec.serviceAccountName}`;
    await expect
      .poll(async () => (await allowed(cluster, account, questions)).sort())
      .toEqual(needs[service].toSorted());
  }

  const ofTenant = [
    `create sweeppolicies.kubesweep.dev ${namespace.name}`,
    `list conditionalttls.cleaner.vtex.io ${namespace.name}`,
  ];
  const beyond = ["create clustersweeppolicies.kubesweep.dev", `delete pods ${own}`];
  await expect
    .poll(() => allowed(cluster, `${namespace.name}:kubesweep-tenant`, [...ofTenant, ...beyond]))
    .toEqual(ofTenant);

  // So the pods that the controllers made did pass the restricted standard.
  await expect(release.namespace.create(pod("unconfined"))).rejects.toThrow("violates PodSecurity");

  const keysOf = async (component) =>
    (await release.pod(component)).spec.containers[0].env.flatMap(
      ({ valueFrom }) => valueFrom?.secretKeyRef?.key ?? [],
    );
  expect(await keysOf("watcher")).toEqual(["redis-password"]);
  expect(await keysOf("worker")).toEqual(["redis-password", "backup-key"]);
  expect(await keysOf("api")).toEqual(["redis-password", "token"]);
  expect(await keysOf("redis")).toEqual(["redis-password"]);
});

test("workers create roles and bindings wider than their own only with both restore and restoreRoles", async ({
  cluster,
  namespace,
  release,
}) => {
  const apiGroup = "rbac.authorization.k8s.io";
  const rules = [{ apiGroups: [""], resources: ["secrets"], verbs: ["update"] }];
  const binding = {
    roleRef: { apiGroup, kind: "ClusterRole", name: "edit" },
    subjects: [{ kind: "User", name: "ada" }],
  };
  const wider = { Role: { rules }, ClusterRole: { rules }, RoleBinding: binding, ClusterRoleBinding: binding };
  const own = release.namespace.name;
  const verbs = ["bind", "escalate"].flatMap((verb) => [
    `${verb} roles.${apiGroup}`,
    `${verb} clusterroles.${apiGroup}`,
  ]);
  const verbsOf = (service: string) => allowed(cluster, `${own}:${release.name}-${service}`, verbs);

  async function expectAnswers(answer: string) {
    const token = await cluster.tokenFor(own, `${release.name}-worker`);
    for (const [kind, content] of Object.entries(wider)) {
      const path = `${await namespace.path(kind)}?dryRun=All`;
      const body = { apiVersion: `${apiGroup}/v1`, kind, metadata: { name: "wider" }, ...content };
      const create = () =>
        cluster.api.call("POST", path, { token, body }).then(
          () => "created",
          ({ message }) => message,
        );
      await expect.poll(create, { message: kind }).toContain(answer);
    }
  }

  await release.deploy({ rbac: { restore: true } });
  await expectAnswers("is attempting to grant RBAC permissions not currently held");
  expect(await verbsOf("worker")).toEqual([]);

  expect(await release.deploy({ rbac: { restore: true, restoreRoles: true } })).toContain("may bind and escalate");
  await expectAnswers("created");
  expect(await Promise.all(SERVICES.map(verbsOf))).toEqual([[], verbs, []]);

  expect(await release.deploy({ rbac: { restoreRoles: true } })).toContain("rbac.restoreRoles grants nothing");
  await expectAnswers("cannot create resource");
  expect(await verbsOf("worker")).toEqual([]);
});

test("the token and the backup key survive an upgrade and a reinstall", async ({ release }) => {
  await release.deploy();
  const keys = await release.keys();
  expect(new Set(Object.values(keys).filter((key) => /^\w{48}$/.test(key))).size).toBe(3);

  await release.deploy({ worker: { replicas: 3 } });
  expect(await release.keys()).toEqual(keys);
  await release.uninstall();
  await release.deploy();
  expect(await release.keys()).toEqual(keys);
});

test.for([
  ["reportonly=true", "reportonly"],
  ["worker.backupLimit=1Gi", "at least three times worker.backupLimit"],
  ["redis.maxMemory=1535Mi", "at least three times worker.backupLimit (512Mi)"],
  ["worker.backupLimit=1GB", "backupLimit"],
  ["worker.backupDays=0", "backupDays"],
  ["worker.backupStore=bucket/prefix", "backupStore"],
  ["worker.backupStoreSecret=s3", "without worker.backupStore"],
  ["keda.minReplicas=0", "minReplicas"],
  ["externalRedis.url=redis.internal", "url"],
  ["externalRedis.url=redis://a,externalRedis.urlSecret=b", "not both"],
])("the chart refuses %s", async ([setting, complaint], { helm }) => {
  const { code, stderr } = await helm(["template", CHART, "--set", setting]);
  expect(code).toBe(1);
  expect(stderr).toContain(complaint);
});

test("with no tenant account, nobody is impersonated and no role is opened to policies", async ({ helm }) => {
  const { stdout } = await helm(["template", CHART, "--set", "tenants.serviceAccount=,tenants.namespaces={shop}"]);
  expect(stdout).toContain("kind: ClusterRole");
  expect(stdout).not.toMatch(/impersonate|aggregate-to|tenant-service-account|namespace: "shop"/);
});

test("with Secrets of the operator's own, the chart renders the same without a cluster each time", async ({ helm }) => {
  const render = () => helm(["template", CHART, "--set", "existingSecret=mine,externalRedis.urlSecret=url-of-mine"]);
  const [first, second] = await Promise.all([render(), render()]);
  expect(first.stdout).toBe(second.stdout);
  const objects = loadAll(first.stdout) as Json[];
  expect(objects.map((object) => object?.kind)).not.toContain("Secret");
  const named = objects
    .filter((object) => object?.kind === "Deployment")
    .flatMap(({ spec }) => spec.template.spec.containers[0].env)
    .flatMap(({ valueFrom }) => valueFrom?.secretKeyRef?.name ?? []);
  expect(new Set(named)).toEqual(new Set(["mine", "url-of-mine"]));
});
