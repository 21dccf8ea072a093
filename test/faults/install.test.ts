import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect } from "vitest";
import { test as base } from "../support/fixtures.ts";
import { configMap } from "../support/objects.ts";
import { reservePort } from "../testbed/ports.ts";
import { run, succeed } from "../testbed/process.ts";
import { fromConda } from "../testbed/programs.ts";
import { type Scratch, scratchFolder } from "../testbed/scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SLOW_MS = 600_000;
const QUIET = ["--prefer-offline", "--no-audit", "--no-fund"];

/** The user's own registry settings, without what the npm that started these tests has said about this checkout. */
const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_/.test(name) || /registry|userconfig|cache/.test(name)),
);

const OPERATOR = `
import { connect, InputError, type Policy, type Report } from "kubesweep";

const policy: Policy = { rule: "select", kinds: ["cm"], selector: "by=library", action: "delete" };
const sweeper = connect();
const report: Report = await sweeper.run(policy, { signal: new AbortController().signal });
const each: Report[] = await sweeper.run({ rule: "leases", clusters: ["testbed"], action: "report" });
// @ts-expect-error: a misspelt field is caught before it runs
const refusal = await sweeper.run({ rule: "select", selecter: "a=b" }).catch((error: unknown) => error);
console.log(report.counts.deleted, each.length, refusal instanceof InputError);
await sweeper.close();
`;

let scratch: Scratch;
let clone: string;
let tarball: string;

beforeAll(async () => {
  scratch = scratchFolder();
  clone = join(scratch.path, "clone");
  const files = await succeed("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.split("\0").filter((file) => file && existsSync(join(ROOT, file))))
    await cp(join(ROOT, file), join(clone, file));
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Copy"]])
    await succeed("git", args, { cwd: clone });
  await succeed("npm", ["pack", ...QUIET], { cwd: clone, env: USER_ENV });
  tarball = join(
    clone,
    (await readdir(clone)).find((name) => name.endsWith(".tgz")),
  );
}, SLOW_MS);

afterAll(() => scratch.remove());

interface Fixtures {
  /** Installs into a new project under this Node, and returns the project's folder. */
  install(node: string, source: string): Promise<string>;
  expectToWork(node: string, project: string): Promise<void>;
}

const pathWith = (...folders: string[]) => [...folders, process.env.PATH].join(":");

const test = base.extend<Fixtures>({
  install: ({ home }, use) =>
    use(async (node, source) => {
      const project = join(home, "operator");
      await mkdir(project);
      await writeFile(join(project, "package.json"), JSON.stringify({ type: "module" }));
      const env = { ...USER_ENV, PATH: pathWith(dirname(node)) };
      await succeed("npm", ["install", "--engine-strict", ...QUIET, source], { cwd: project, env });
      return project;
    }),

  expectToWork: ({ namespace, spawn, kubectl, redis }, use) =>
    use(async (node, project) => {
      const options = { cwd: project, env: { PATH: pathWith(join(project, "node_modules/.bin"), dirname(node)) } };
      const ends = (program: string, args: string[]) => spawn(program, args, { ...options, input: "" }).exited;
      await namespace.createMany(["cli", "plugin", "library"].map((by) => configMap(by, { by })));

      const withCel = ["--where", "object.data.key == 'value'"];
      expect(await ends("kubesweep", ["select", "-l", "by=cli", ...withCel, "--yes"])).toMatchObject({ code: 0 });
      expect(await kubectl(["sweep", "select", "-l", "by=plugin", "--yes"], options)).toMatchObject({ code: 0 });

      await writeFile(join(project, "operator.ts"), OPERATOR);
      const strict = ["--strict", "--skipLibCheck", "false", "--module", "nodenext", "--target", "es2022"];
      const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
      expect(await ends(node, [tsc, ...strict, "operator.ts"])).toMatchObject({ code: 0, stdout: "" });
      expect(await ends(node, ["operator.js"])).toMatchObject({ code: 0, stdout: "1 1 true\n", stderr: "" });
      expect(await namespace.names("ConfigMap", "by")).toEqual([]);

      const address = `127.0.0.1:${await reservePort()}`;
      const get = (path: string) => fetch(`http://${address}${path}`);
      const serve = spawn("kubesweep", ["serve", "--redis", redis.url, "--listen", address], options);
      await serve.until("serve to be ready", async () => (await get("/readyz").catch(() => undefined))?.ok);
      const page = await (await get("/")).text();
      expect(page).toMatch(/<title>.*kubesweep/i);
      const script = await get(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], `http://${address}`).pathname);
      expect([script.status, script.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);
    }),
});

for (const major of [20, 24]) {
  for (const source of ["its tarball", "a git URL"]) {
    test(`the package works from ${source} on Node ${major}`, { timeout: SLOW_MS }, async ({
      install,
      expectToWork,
    }) => {
      const isOurs = process.version.startsWith(`v${major}.`);
      const node = isOurs ? process.execPath : await fromConda("node", [`nodejs=${major}`]);

      await expectToWork(node, await install(node, source === "a git URL" ? `git+file://${clone}` : tarball));
    });
  }
}

test("a global install from git works with --install-links, and says so", { timeout: SLOW_MS }, async ({ home }) => {
  const args = ["install", "--global", "--prefix", join(home, "global"), ...QUIET, `git+file://${clone}`];
  const options = { cwd: home, env: USER_ENV };

  expect(await run("npm", args, options)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--install-links"),
  });
  await succeed("npm", [...args, "--install-links"], options);

  expect(await succeed(join(home, "global/bin/kubesweep"), ["crds"])).toContain("CustomResourceDefinition");
});

test("the package holds no source, and the licences of what it bundles", async () => {
  const files = (await succeed("tar", ["-tzf", tarball])).trim().split("\n");
  const notices = await readFile(join(clone, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");

  expect(files.filter((file) => !/^package\/(dist\/|package\.json|README|LICENSE)/.test(file))).toEqual([]);
  expect(files).toContain("package/dist/THIRD-PARTY-NOTICES.txt");
  for (const name of ["@bufbuild/protobuf", "@kubernetes/client-node", "commander", "preact", "undici", "zod"])
    expect(notices).toMatch(new RegExp(`^${name} \\d.*\\n\\n.*(license|copyright)`, "im"));
});
