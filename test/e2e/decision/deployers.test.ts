import { expect, onTestFinished } from "vitest";
import { ofRelease, outputOf, writeChart } from "../../support/decision/charts.ts";
import { defineKind } from "../../support/decision/custom-kinds.ts";
import { expectFates, holdWithFinalizer, keptFor, rowOf } from "../../support/decision/fates.ts";
import { annotatedWith, KEEP, OLD, PRUNE } from "../../support/decision/objects.ts";
import { builder, configMap, deployment } from "../../support/objects.ts";
import { manifest, test } from "../../support/runners.ts";

const FLUX = { group: "kustomize.toolkit.fluxcd.io" };
const ARGO = { group: "argoproj.io", version: "v1alpha1" };

const inventoryOf = (...ids: string[]) => ({ inventory: { entries: ids.map((id) => ({ id, v: "v1" })) } });

test("prune keeps what Helm installed and `helm template` leaves out, until --include declared", async ({
  runner,
  namespace,
  home,
  helm,
}) => {
  const defaultBackend = { service: { name: "shop", port: { number: 80 } } };
  const ingress = builder("networking.k8s.io/v1", "Ingress")("shop", OLD, { spec: { defaultBackend } });
  const gated = [
    '{{- if .Capabilities.APIVersions.Has "networking.k8s.io/v1/Ingress" }}',
    JSON.stringify(ingress, null, 2),
    "{{- end }}",
  ];
  const chart = await writeChart(home, "shop", [configMap("shop", OLD), gated.join("\n")]);
  await outputOf(helm(["install", "shop", chart]));
  // An object that an earlier version dropped still has the release's annotations.
  await namespace.apply(configMap("dropped", OLD, annotatedWith(ofRelease("shop", namespace.name))), "helm");
  const rendered = await outputOf(helm(["template", "shop", chart]));
  expect(rendered).not.toContain("Ingress");
  await expectFates(namespace, { live: ["Ingress/shop"] });

  const { code, report } = await runner.sweep(PRUNE, rendered);

  await expectFates(namespace, { live: ["Ingress/shop", "ConfigMap/shop"], gone: ["ConfigMap/dropped"] });
  expect(code).toBe(0);
  expect(rowOf(report, "Ingress/shop")).toMatchObject({
    ...keptFor("declared", "shop"),
    liftedBy: "--include declared",
  });

  await runner.sweep([...PRUNE, "--include", "declared"], rendered);
  await expectFates(namespace, { live: ["ConfigMap/shop"], gone: ["Ingress/shop"] });
});

test("prune by a label that all releases share leaves the other releases alone", async ({
  runner,
  namespace,
  home,
  helm,
}) => {
  const byHelm = { "app.kubernetes.io/managed-by": "Helm" };
  const shop = await writeChart(home, "shop", [configMap("shop", byHelm)]);
  const blog = await writeChart(home, "blog", [configMap("settings", byHelm), deployment("web", byHelm)]);
  await Promise.all([outputOf(helm(["install", "shop", shop])), outputOf(helm(["install", "blog", blog]))]);
  const leftOverBy = (name: string, release: string, releaseNamespace = namespace.name) =>
    namespace.apply(configMap(name, byHelm, annotatedWith(ofRelease(release, releaseNamespace))), "helm");
  await Promise.all([
    leftOverBy("ours", "shop"),
    leftOverBy("theirs", "blog"),
    leftOverBy("namesake", "shop", "other"),
  ]);
  const others = ["ConfigMap/settings", "Deployment/web", "ConfigMap/theirs", "ConfigMap/namesake"];

  const { code, report } = await runner.sweep(
    ["prune", "-f", "-", "-l", "app.kubernetes.io/managed-by=Helm", "--yes"],
    await outputOf(helm(["template", "shop", shop])),
  );

  await expectFates(namespace, { live: ["ConfigMap/shop", ...others], gone: ["ConfigMap/ours"] });
  expect(code).toBe(0);
  expect(others.map((ref) => rowOf(report, ref))).toMatchObject(
    ["blog", "blog", "blog", "shop"].map((release) => keptFor("declared", release)),
  );
});

test("prune keeps what a Flux Kustomization or an Argo CD Application in another namespace declares", async ({
  runner,
  cluster,
  namespace,
}) => {
  const { name: here } = namespace;
  const [kustomization, application, gitops] = await Promise.all([
    defineKind(cluster, "Kustomization", FLUX),
    defineKind(cluster, "Application", ARGO),
    cluster.createNamespace(),
  ]);
  const resource = (name: string, fields = {}) => ({
    version: "v1",
    kind: "ConfigMap",
    namespace: here,
    name,
    ...fields,
  });
  const inventory = inventoryOf(`${here}_of-flux__ConfigMap`, `${here}_web_apps_Deployment`, "other_dead__ConfigMap");
  await gitops.apply(kustomization.build("platform", {}, { spec: { prune: true }, status: inventory }));
  await gitops.apply(
    application.build(
      "storefront",
      {},
      {
        spec: { destination: { server: "https://kubernetes.default.svc", namespace: here } },
        status: { resources: [resource("of-argo"), resource("to-prune", { requiresPruning: true })] },
      },
    ),
  );
  await namespace.createMany([
    ...["wanted", "of-flux", "of-argo", "to-prune", "dead"].map((name) => configMap(name, OLD)),
    deployment("web", OLD),
  ]);
  const declared = ["ConfigMap/of-flux", "Deployment/web", "ConfigMap/of-argo"];

  const { code, report } = await runner.sweep(PRUNE, manifest(configMap("wanted")));

  await expectFates(namespace, { live: declared, gone: ["ConfigMap/to-prune", "ConfigMap/dead"] });
  expect(code).toBe(0);
  expect(declared.map((ref) => rowOf(report, ref))).toMatchObject(
    ["platform", "platform", "storefront"].map((deployer) => keptFor("declared", deployer)),
  );
});

test("a Kustomization that prunes on deletion is the owner of what it declares", async ({
  runner,
  cluster,
  namespace,
}) => {
  const { kind, build } = await defineKind(cluster, "Kustomization", FLUX);
  const cases = { holding: [true, KEEP], pruning: [true, {}], leaving: [false, KEEP] } as const;
  for (const [name, [prune, labels]] of Object.entries(cases)) {
    await namespace.create(configMap(`of-${name}`, labels));
    const status = inventoryOf(`${namespace.name}_of-${name}__ConfigMap`);
    await namespace.apply(build(name, OLD, { spec: { prune }, status }));
    onTestFinished(await holdWithFinalizer(namespace, kind, name, "finalizers.fluxcd.io"));
  }

  // Only a plan, since no Flux runs here to carry it out.
  const { outcomes } = await runner.sweep(["select", "-l", "app=old", "--dry-run"]);

  expect(outcomes).toEqual({
    "Kustomization/holding": "kept: holds-kept",
    "Kustomization/pruning": "planned",
    "ConfigMap/of-pruning": "cascaded",
    "Kustomization/leaving": "planned",
  });
});
