import { expect } from "vitest";
import { withTtl } from "../support/custom-resources.ts";
import { deployment, pod, secret } from "../support/objects.ts";
import { onBothRunners } from "../support/runners.ts";

/** What a service watches, whatever runs. */
const OF_THE_SERVICE = /^\/apis\/[^/]+\/[^/]+\/(\w*sweeppolicies|conditionalttls|customresourcedefinitions)$/;
const PREPARATION = /^\/apis?$|\/selfsubject\w+$|^\/api\/v1\/namespaces\/[^/]+$/;

onBothRunners((test) => {
  test.for([
    ["select", ["-l", "app=absent", "--kinds", "cm,deploy"], ["ConfigMap", "Deployment"]],
    ["expired", ["--kinds", "cm"], ["ConfigMap"]],
    // The running pods and the others are a list each.
    ["pods", [], ["Pod", "Pod"]],
  ] as const)(
    "an empty plan of %s lists only the kinds that it searches",
    async ([rule, flags, kinds], { runner, namespace, proxy }) => {
      await namespace.createMany([withTtl("live", "1h"), secret("login"), deployment("web"), pod("solo")]);

      const { code, report } = await runner.sweep([rule, ...flags, "--yes"]);

      expect([code, report.objects]).toEqual([0, []]);
      const reads = proxy.requests(({ path }) => !OF_THE_SERVICE.test(path) && !PREPARATION.test(path));
      const searched = await Promise.all(kinds.map((kind) => namespace.path(kind)));
      expect(reads.map(({ path }) => path).sort()).toEqual(searched.sort());
    },
  );
});
