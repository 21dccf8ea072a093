import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { outcomesOf, test } from "../../support/runners.ts";

async function writeTree(root: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
}

const workload = (name: string, config: string, labels = "{}") => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: "${name}", labels: ${labels}}
spec:
  selector: {matchLabels: {workload: "${name}"}}
  template:
    metadata: {labels: {workload: "${name}", app.kubernetes.io/instance: shop}}
    spec:
      containers: [{name: main, image: "app:1", envFrom: [{configMapRef: {name: "${config}"}}]}]
`;
const service = (labels = "{}") =>
  `{apiVersion: v1, kind: Service, metadata: {name: shop, labels: ${labels}}, spec: {ports: [{port: 80}], selector: {a: b}}}`;
const budget = (labels = "{}") =>
  `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: shop, labels: ${labels}}, spec: {minAvailable: 1}}`;

const RELEASE = "{app.kubernetes.io/instance: {{ .Release.Name }} }";
const HASHED = "config-{{ .Values.greeting | sha256sum | trunc 8 }}";

const renderers = {
  async "helm template"({ home, helm }, version: number) {
    await writeTree(home, {
      "chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
      "chart/templates/config.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "${HASHED}", labels: ${RELEASE}}\ndata: {greeting: "{{ .Values.greeting }}"}`,
      "chart/templates/workload.yaml": workload("{{ .Values.name }}", HASHED, RELEASE),
      "chart/templates/service.yaml": service(RELEASE),
      "chart/templates/budget.yaml": `# Optional\n{{- if .Values.budget }}\n${budget(RELEASE)}\n{{- end }}`,
    });
    return helm([
      "template",
      "shop",
      "./chart",
      "--set",
      `name=web-v${version},greeting=v${version},budget=${version === 1}`,
    ]);
  },
  async "kubectl kustomize"({ home, kubectl }, version: number) {
    await writeTree(home, {
      "base/objects.yaml": [workload(`web-v${version}`, "config"), service(), version === 1 ? budget() : ""].join(
        "\n---\n",
      ),
      "base/kustomization.yaml": `
resources: [objects.yaml]
labels: [{pairs: {app.kubernetes.io/instance: shop}}]
configMapGenerator: [{name: config, literals: [greeting=v${version}]}]`,
    });
    return kubectl(["kustomize", "base"]);
  },
};

test.for(Object.keys(renderers))(
  "after a second deploy from %s, exactly the leftovers go",
  async (tool, { home, helm, kubectl, kubesweep, namespace }) => {
    const deploy = async (version: number) => {
      const { stdout, stderr } = await renderers[tool]({ home, helm, kubectl }, version);
      expect(await kubectl(["apply", "-f", "-"], { input: stdout }), stderr).toMatchObject({ code: 0 });
      await expect.poll(() => namespace.names("Pod")).toHaveLength(version);
      return stdout;
    };
    await deploy(1);
    const [oldConfig] = await namespace.names("ConfigMap");
    const input = await deploy(2);
    const newPods = await namespace.names("Pod", "workload=web-v2");

    const { code, stdout } = await kubesweep(
      ["prune", "-f", "-", "-n", namespace.name, "-l", "app.kubernetes.io/instance=shop", "--yes", "-o", "json"],
      { input },
    );

    expect(code).toBe(0);
    expect(
      Object.entries(outcomesOf(JSON.parse(stdout))).filter(([, outcome]) => outcome !== "kept: controlled"),
    ).toEqual([
      [`ConfigMap/${oldConfig}`, "deleted"],
      ["Deployment/web-v1", "deleted"],
      [expect.stringMatching(/^Pod\/web-v1-/), "cascaded"],
      ["PodDisruptionBudget/shop", "deleted"],
      [expect.stringMatching(/^ReplicaSet\/web-v1-/), "cascaded"],
    ]);
    await expect.poll(() => namespace.names("Pod")).toEqual(newPods);
    expect(await kubectl(["get", "-f", "-"], { input })).toMatchObject({ code: 0 });
  },
);
