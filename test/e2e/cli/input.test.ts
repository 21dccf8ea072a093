import { expect } from "vitest";
import { configMap } from "../../support/objects.ts";
import { test } from "../../support/services.ts";
import { reservePort } from "../../testbed/ports.ts";

const STACK_TRACE = /\n\s+at /;

test("refuses a scope that could mean everything, before any request", async ({ kubesweep, proxy }) => {
  const selectors = ["", " ", "app in (", `app=${"x".repeat(64)}`, "app!=x", "!app"];
  const commands = [
    ...selectors.flatMap((selector) => [
      ["select", "-l", selector],
      ["select", "-l", selector, "--kinds", "*"],
    ]),
    ["select"],
    ["select", "-l", "", "-l", "app=shop"],
    ["select", "--kinds", "cm"],
    ["select", "--kinds", "all", "--older-than", "1d"],
    ["select", "-l", "app=shop", "-n", ""],
    ["select", "-l", "app=shop", "--remote", ""],
    ["select", "-l", "app=shop", "--max-deletes", "ten"],
    ["select", "-l", "app=shop", "configmaps"],
    ["unused"],
    ["expired", "--default-ttl", "1d"],
  ];
  const kubeconfig = proxy.kubeconfig();

  for (const args of commands) {
    const { code, stdout, stderr } = await kubesweep([...args, "--yes"], { kubeconfig });
    expect({ args, code, stdout, stderr }).toEqual({
      args,
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^error: .+\n$/),
    });
  }
  expect(proxy.requests()).toEqual([]);
});

test("names the place and the cure of a mistake in a flag or a policy file", async ({ kubesweep, proxy }) => {
  const kubeconfig = proxy.kubeconfig();
  const policy = (spec: string) =>
    `---\n{apiVersion: kubesweep.dev/v1alpha1, kind: ClusterSweepPolicy, metadata: {name: old}, spec: {rule: select, ${spec}}}\n`;
  const input = policy("selector: app=shop") + policy("selecter: app=shop");

  expect(await kubesweep(["run", "-f", "-", "--yes"], { kubeconfig, input })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/:4: spec: unknown field "selecter". Did you mean "selector"\?/),
  });
  expect((await kubesweep(["select", "-l", "a", "--older-than", "10"], { kubeconfig })).stderr).toMatch(
    /^error: --older-than: .*unit/,
  );
  expect(proxy.requests()).toEqual([]);
});

test("a misspelt kind, to take or to spare, gets a suggestion and deletes nothing", async ({
  kubesweep,
  namespace,
}) => {
  await namespace.create(configMap("old", { app: "shop" }));
  for (const flag of ["--kinds", "--exclude-kinds"]) {
    expect(await kubesweep(["select", "-l", "app=shop", flag, "confgmaps", "--yes"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('error: The cluster has no kind "confgmaps". Did you mean "configmaps"?'),
    });
  }
  expect(await namespace.names("ConfigMap")).toEqual(["old"]);
});

test("an unreachable cluster or service, a rejected token and a missing kubeconfig each give one plain line", async ({
  kubesweep,
  cluster,
}) => {
  const nowhere = `127.0.0.1:${await reservePort()}`;
  const select = ["select", "-n", "shop", "-l", "app=shop", "--yes"];
  const failures = [
    [
      1,
      /Can't reach the cluster testbed .*connection refused/,
      select,
      { kubeconfig: cluster.kubeconfig({ server: `https://${nowhere}` }) },
    ],
    [1, /rejected the credentials .*expired/, select, { kubeconfig: cluster.kubeconfig({ token: "expired" }) }],
    [1, /Can't reach the cluster .*certificate/, select, { kubeconfig: cluster.kubeconfig({ ca: undefined }) }],
    [2, /No kubeconfig at/, select, { kubeconfig: null }],
    [
      1,
      /Can't reach kubesweep at/,
      [...select, "--remote", `http://${nowhere}`],
      { env: { KUBESWEEP_TOKEN: "token" } },
    ],
    [
      2,
      /Pass -n NAMESPACE or -A/,
      ["select", "-l", "app=shop", "--remote", `http://${nowhere}`],
      { env: { KUBESWEEP_TOKEN: "token" } },
    ],
    [1, /Can't use Redis at/, ["serve", "--redis", `redis://${nowhere}`], {}],
  ] as const;

  for (const [expected, message, args, options] of failures) {
    const { code, stderr } = await kubesweep([...args], options);
    expect({ code, stderr }).toEqual({ code: expected, stderr: expect.stringMatching(message) });
    expect(stderr).toMatch(/^error: .+\n$/);
    expect(stderr).not.toMatch(STACK_TRACE);
  }
});

test("every command's help has an example, and needs no cluster", async ({ kubesweep }) => {
  const { stdout } = await kubesweep(["--help"], { kubeconfig: null });
  const commands = [...stdout.matchAll(/^ {2}([a-z-]+) \[options\]/gm)].map(([, name]) => name);
  expect(commands).toHaveLength(20);

  for (const command of commands) {
    expect(await kubesweep([command, "--help"], { kubeconfig: null })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Examples:\n  kubesweep ${command}`),
    });
  }
});
