import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { expectFates } from "../support/decision/fates.ts";
import { atTerminal } from "../support/decision/interfaces.ts";
import { mounting, OLD } from "../support/decision/objects.ts";
import { pod, secret } from "../support/objects.ts";
import { onBothRunners, test } from "../support/runners.ts";

const UNUSED = ["unused", "-l", "app=old", "--older-than", "0s"];
/** A sweep may act on evidence that is 10 s old, and reading it again takes its turn among the deletes. */
const NOTICE_MS = 15_000;

test.runIf(process.platform === "linux")(
  "a Secret that a pod begins to mount while the prompt waits stays",
  async ({ spawn, namespace }) => {
    await namespace.createMany([secret("mounted", OLD), secret("dead", OLD)]);
    const terminal = spawn("sh", atTerminal(UNUSED.join(" ")));
    await terminal.until("the question", () => terminal.stdout.includes("Delete 2 objects? [y/N]"));

    await namespace.create(pod("late", {}, mounting("Secret/mounted")));
    // This waits for nothing: it is the time that a person takes to answer.
    await sleep(20_000);
    terminal.stdin.write("y\n");
    const { code, stdout } = await terminal.exited;

    await expectFates(namespace, { live: ["Secret/mounted"], gone: ["Secret/dead"] });
    expect(code).toBe(0);
    expect(stdout).toContain(`used by Pod/${namespace.name}/late`);
  },
);

onBothRunners((test) => {
  test("a Secret that a pod begins to mount well before its turn in a slow sweep stays", async ({
    startRunner,
    namespace,
    proxy,
  }) => {
    const names = Array.from({ length: 900 }, (_, index) => `old-${index}`);
    // They are spread over the plan, so the test holds in whatever order it is swept.
    const mounted = names.filter((_, index) => index % 20 === 19).map((name) => `Secret/${name}`);
    await namespace.createMany(names.map((name) => secret(name, OLD)));
    const runner = await startRunner({ flags: ["--qps", "10"] });
    let mountedAt: number;
    const mount = async () => {
      await namespace.create(pod("late", {}, mounting(...mounted)));
      mountedAt = Date.now();
    };
    proxy.intercept({ method: "DELETE" }, mount, { times: 1 });

    const { code, outcomes } = await runner.sweep([...UNUSED, "--yes"]);

    const deletedEarly = proxy
      .requests(({ method, time }) => method === "DELETE" && time < mountedAt + NOTICE_MS)
      .map(({ path }) => `Secret/${path.split("/").at(-1)}`);
    const noticed = mounted.filter((ref) => !deletedEarly.includes(ref));
    expect(noticed.length).toBeGreaterThan(mounted.length / 2);
    const left = (await namespace.names("Secret")).map((name) => `Secret/${name}`);
    expect(left).toEqual(noticed.sort());
    expect(left.map((ref) => outcomes[ref])).toEqual(left.map(() => "kept: in-use"));
    expect(code).toBe(0);
  });
});
