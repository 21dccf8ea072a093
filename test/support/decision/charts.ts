import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Json } from "../../testbed/api.ts";
import type { Outcome } from "../../testbed/process.ts";

/** Writes a chart with a template for each object or text, and returns its folder. */
export async function writeChart(home: string, name: string, templates: Json[]): Promise<string> {
  const folder = join(home, `chart-${name}`);
  await mkdir(join(folder, "templates"), { recursive: true });
  await writeFile(join(folder, "Chart.yaml"), JSON.stringify({ apiVersion: "v2", name, version: "1.0.0" }));
  for (const [index, template] of templates.entries()) {
    // Indented, because Helm would read the "}}" of compact JSON as the end of an action.
    const text = typeof template === "string" ? template : JSON.stringify(template, null, 2);
    await writeFile(join(folder, "templates", `${index}.yaml`), text);
  }
  return folder;
}

/** The standard output of a set-up command that must succeed. */
export async function outputOf(command: Promise<Outcome>): Promise<string> {
  const { code, stdout, stderr } = await command;
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

/** The annotations by which Helm says whose an object is. */
export const ofRelease = (name: string, namespace: string) => ({
  "meta.helm.sh/release-name": name,
  "meta.helm.sh/release-namespace": namespace,
});
