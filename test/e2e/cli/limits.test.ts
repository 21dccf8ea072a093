import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { test } from "../../support/fixtures.ts";

const HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
const PRUNE = ["prune", "-l", "app=shop", "-f"];
const WHERE = ["select", "--kinds", "cm", "--where"];

/** Ten of each level's ten: a billion values, if the aliases were followed. */
const levels = Array.from({ length: 9 }, (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(10)}]`);

const PAST_A_LIMIT: Record<string, [message: RegExp, args: string[], file?: () => string]> = {
  "a file of over 64 MB": [/64 MB/, [...PRUNE, "input.yaml"], () => `${HEAD}# ${"x".repeat(65 * 2 ** 20)}`],
  "standard input that never ends": [/64 MB/, [...PRUNE, "-"]],
  "an alias bomb": [/alias/, [...PRUNE, "input.yaml"], () => `${HEAD}l0: &l0 x\n${levels.join("\n")}`],
  "a manifest nested 100,000 deep": [/100 levels/, [...PRUNE, "input.yaml"], () => `${HEAD}data: ${"[".repeat(1e5)}`],
  "a policy nested 100,000 deep": [
    /100 levels/,
    ["run", "-f", "input.yaml"],
    () => `${'{"a":'.repeat(1e5)}1${"}".repeat(1e5)}`,
  ],
  "a long selector": [/4,?096/, ["select", "-l", `app in (${"a,".repeat(3000)}a)`]],
  "a long expression": [/4,?096/, [...WHERE, `${"true && ".repeat(1000)}true`]],
  "a deep expression": [/deep|nest/, [...WHERE, `${"[".repeat(2000)}${"]".repeat(2000)} == []`]],
};

test.for(Object.keys(PAST_A_LIMIT))(
  "refuses %s within 128 MB of heap and 10 s of CPU",
  async (input, { spawn, proxy, home }) => {
    const [message, args, file] = PAST_A_LIMIT[input];
    if (file) await writeFile(join(home, "input.yaml"), file());
    const capped = ["-c", 'ulimit -t 10; yes "# more" | "$@"', "sh", process.execPath, "--max-old-space-size=128"];

    const { code, stderr } = await spawn("sh", [...capped, join(inject("dist"), "kubesweep.js"), ...args, "--yes"], {
      kubeconfig: proxy.kubeconfig(),
    }).exited;

    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(message) });
    expect(proxy.requests()).toEqual([]);
  },
);
