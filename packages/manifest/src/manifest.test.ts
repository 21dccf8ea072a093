import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { InputError, LIMITS } from "@kubesweep/policy/syntax";
import { expect, onTestFinished, test, vi } from "vitest";
import { readManifest } from "./manifest.ts";

function folder(files: Record<string, string | Buffer>): string {
  const root = mkdtempSync(join(tmpdir(), "kubesweep-manifest-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

function pipe(chunks: Iterable<Buffer>): void {
  const stdin = vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from(chunks) as typeof process.stdin);
  onTestFinished(() => stdin.mockRestore());
}

const read = (content: string | Buffer) => readManifest([folder({ "app.yaml": content })]);
const names = async (...paths: string[]) => (await readManifest(paths)).map(({ name }) => name);
const yaml = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: shop\n`;
const object = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace: "shop" } });
const list = (kind: string, items: unknown) => JSON.stringify({ apiVersion: "v1", kind, items });

const NAMES = ["cart", "2027-01-02"];
const CLEAN = NAMES.map(yaml).join("---\n");

test.each([
  ["plain YAML", CLEAN],
  ["CRLF and a byte order mark", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["PowerShell's UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["a comment in Latin-1", Buffer.from(`# café\n${CLEAN}`, "latin1")],
  ["notes and comment-only documents", `---\n# Source: a\n---\n${NAMES.map(yaml).join("--- # note\n")}---\n`],
  ["JSON", NAMES.map((name) => JSON.stringify(object(name), null, 2)).join("\n")],
  ["a List", list("List", NAMES.map(object))],
  ["a List of Lists", list("List", [JSON.parse(list("List", NAMES.map(object)))])],
  [
    "a ConfigMapList",
    list(
      "ConfigMapList",
      NAMES.map((name) => ({ metadata: object(name).metadata })),
    ),
  ],
  ["a label and the same namespace given twice", `${CLEAN}  namespace: shop\n  labels: {name: a, name: b}\n`],
  [
    "merge keys",
    `apiVersion: v1\nkind: List\nitems:
- &first {apiVersion: v1, kind: ConfigMap, metadata: {name: cart, <<: &shop {namespace: shop}}}
- {<<: *first, metadata: {name: 2027-01-02, <<: *shop}}`,
  ],
])("finds the same objects in %s", async (_, content) => {
  expect(await read(content)).toEqual(NAMES.map((name) => ({ group: "", kind: "ConfigMap", namespace: "shop", name })));
});

test.each([
  ["no bytes", ""],
  ["only comments", "# a\n---\n# b\n"],
  ["an empty List", "apiVersion: v1\nkind: List\nitems:\n"],
])("wants nothing from %s", async (_, content) => {
  expect(await read(content)).toEqual([]);
});

test("wants an object that is named when created by its prefix", async () => {
  expect(await read("apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: migrate-}")).toEqual([
    { group: "batch", kind: "Job", generateName: "migrate-" },
  ]);
});

test("wants nothing from an empty folder, but refuses a missing path or a broken link", async () => {
  const root = folder({});
  expect(await readManifest([root])).toEqual([]);
  await expect(readManifest([join(root, "absent")])).rejects.toThrow(InputError);
  symlinkSync("absent", join(root, "base"));
  await expect(readManifest([root])).rejects.toThrow("no such file or folder");
});

test.each([
  ["example.com", "AllowList", "items: [10.0.0.0/8]"],
  ["kustomize.toolkit.fluxcd.io", "Kustomization", "spec: {}"],
])("takes %s %s for the custom resource that it is", async (group, kind, body) => {
  const content = `apiVersion: ${group}/v1\nkind: ${kind}\nmetadata: {name: a, namespace: ""}\n${body}`;
  expect(await read(content)).toStrictEqual([{ group, kind, name: "a" }]);
});

test.each([
  [yaml("a") + yaml("b"), ":14: metadata is given twice"],
  [`${yaml("a")}  name: b\n`, ":12: name is given twice"],
  [`x: &x {name: b}\n${yaml("a")}  <<: *x\n`, ":13: tools disagree on name"],
  [yaml("a").replace("kind: ConfigMap\n", ""), ":7: kind is missing"],
  [yaml("a").replace("apiVersion: v1\n", ""), ":7: apiVersion is missing"],
  [yaml("a").replace("v1", "apps"), ":7: apiVersion must be"],
  [yaml("a").replaceAll("  ", ""), ":7: metadata.name is missing"],
  [yaml("a").replace("kind", "Kind"), ":7: write kind, not Kind"],
  [yaml("a").replace("namespace", "Namespace"), ":7: write namespace, not Namespace"],
  [yaml("a").replace("shop", "Shop"), ":7: namespace must be lower-case"],
  [yaml("0123"), ":7: YAML reads this name as a number; quote it"],
  [yaml("a").replace("shop", "no"), ":7: YAML reads this namespace as a boolean; quote it"],
  [yaml("{{ .Release.Name }}"), ":10: this looks like an unrendered template"],
  [yaml("a-{{ .Release.Name }}"), ":7: this looks like an unrendered template"],
  [`{{- if .Values.on }}\n${yaml("a")}{{- end }}`, "this looks like an unrendered template"],
  [yaml("a-$(STAGE)"), ":7: name holds a variable"],
  [list("List", [object("a"), { metadata: { name: "b" } }]), ":7: item 2: apiVersion is missing"],
  [list("List", undefined), ":7: items is missing"],
  [JSON.stringify([object("a")]), "found a bare list"],
  ["Error from server", "found a plain value"],
  ["Pulled: example.com/shop:1\nDigest: sha256:0\n", ":7: Helm printed its Pulled: and Digest: lines"],
  ["apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", ":7: this is a kustomization"],
  [yaml("a").replaceAll(/./g, "$&\0"), "save it as UTF-8"],
])("refuses the whole manifest for one bad document, naming the cause (%#)", async (bad, message) => {
  const reading = read(`${yaml("good")}---\n${bad}`);
  await expect(reading).rejects.toThrow(InputError);
  await expect(reading).rejects.toThrow(message);
});

test.each(["kustomization.yaml", "Kustomization", "Chart.yaml"])("says to render a folder with a %s", async (name) => {
  await expect(readManifest([folder({ [name]: "a: b", "app.yaml": yaml("a") })])).rejects.toThrow("render it first");
});

test("reads every YAML and JSON file under a folder once, through links and in any letter case", async () => {
  const root = folder({
    "a.YAML": yaml("a"),
    "b/b.yml": yaml("b"),
    "c.Json": JSON.stringify(object("c")),
    "d.md": "[",
  });
  symlinkSync(root, join(root, "b/loop"));
  symlinkSync(folder({ "e.yaml": yaml("e") }), join(root, "e"));
  expect(await names(root, join(root, "a.YAML"))).toEqual(["a", "b", "c", "e"]);
});

test("reads standard input beside a named file of any extension", async () => {
  pipe([Buffer.from(yaml("a"))]);
  expect(await names("-", join(folder({ "b.txt": yaml("b") }), "b.txt"))).toEqual(["a", "b"]);
});

test("refuses files that are too large together before reading any", async () => {
  const root = folder({ "a.yaml": "[", "b.yaml": "" });
  truncateSync(join(root, "b.yaml"), LIMITS.manifestBytes);
  await expect(readManifest([root])).rejects.toThrow("over the limit of 64 MB");
});

test("stops reading a standard input that never ends", async () => {
  const chunk = Buffer.alloc(2 ** 20, "#");
  pipe({ [Symbol.iterator]: () => ({ next: () => ({ value: chunk }) }) });
  await expect(readManifest(["-"])).rejects.toThrow("over the limit of 64 MB");
});
