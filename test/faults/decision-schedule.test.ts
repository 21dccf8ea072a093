import { expect } from "vitest";
import { statusOf, sweepPolicy } from "../support/custom-resources.ts";
import { expectFates } from "../support/decision/fates.ts";
import { KEEP, OLD, ownedBy } from "../support/decision/objects.ts";
import { deployment, secret } from "../support/objects.ts";
import { test } from "../support/watching.ts";

test("an owner and its marked Secret both stay when a policy runs on a schedule", async ({
  namespace,
  startService,
}) => {
  for (const [name, labels] of Object.entries({ held: { ...OLD, ...KEEP }, dead: {} })) {
    await namespace.create(secret(name, labels, ownedBy(await namespace.create(deployment(name, OLD)))));
  }
  // Secrets are outside its scope, so only the evidence can show the marker.
  const spec = { rule: "select", selector: "app=old", kinds: ["deployments"], action: "delete" };
  await namespace.create(sweepPolicy("old", { ...spec, schedule: "* * * * *" }));
  await startService(["serve"]);

  const status = () => statusOf(namespace, "SweepPolicy", "old");
  await expect.poll(status, { timeout: 90_000, interval: 250 }).toMatchObject({ lastRun: { state: "done" } });
  const { counts } = (await status()).lastRun;

  await expectFates(namespace, { live: ["Deployment/held", "Secret/held"], gone: ["Deployment/dead", "Secret/dead"] });
  // The Secret, the ReplicaSet and the pod.
  expect(counts).toMatchObject({ deleted: 1, kept: 1, cascaded: 3 });
});
