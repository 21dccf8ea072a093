import { expect } from "vitest";
import { defineKind, untilCollectorKnows } from "../support/decision/custom-kinds.ts";
import { expectFates, keptFor, rowOf } from "../support/decision/fates.ts";
import { controlledBy, OLD, SELECT } from "../support/decision/objects.ts";
import { persistentVolumeClaim } from "../support/objects.ts";
import { test } from "../support/runners.ts";

/** The status of each run's condition Succeeded, as Tekton writes it. */
const RUNS = { succeeded: "True", failed: "False", running: "Unknown" };

test("a finished custom run goes with its claims, and an unfinished one only with --include volumes", async ({
  runner,
  cluster,
  namespace,
}) => {
  const run = await defineKind(cluster, "PipelineRun");
  await untilCollectorKnows(namespace, run);
  for (const [name, status] of Object.entries(RUNS)) {
    const conditions = [{ type: "Succeeded", status, lastTransitionTime: "2020-01-01T00:00:00Z" }];
    const owner = await namespace.apply(run.build(name, OLD, { status: { conditions } }));
    await namespace.create(persistentVolumeClaim(name, {}, controlledBy(owner)));
  }
  const withClaim = (name: string) => [`${run.kind}/${name}`, `PersistentVolumeClaim/${name}`];

  const { code, report, outcomes } = await runner.sweep(SELECT);

  await expectFates(namespace, { live: withClaim("running"), gone: ["succeeded", "failed"].flatMap(withClaim) });
  expect([code, outcomes["PersistentVolumeClaim/failed"]]).toEqual([0, "cascaded"]);
  expect(rowOf(report, "PipelineRun/running")).toMatchObject({
    ...keptFor("holds-kept", "PersistentVolumeClaim/"),
    liftedBy: "--include volumes",
  });

  await runner.sweep([...SELECT, "--include", "volumes"]);
  await expectFates(namespace, { gone: withClaim("running") });
});
