import { expect } from "vitest";
import { json, OLD, outcomesOf } from "../e2e/undo/fixtures.ts";
import { test } from "../e2e/undo/places.ts";
import { defineKind } from "../support/decision/custom-kinds.ts";
import { uniqueName } from "../testbed/identities.ts";

test("the objects that went with a CRD come back with it, in every namespace", async ({
  cluster,
  namespace,
  place,
}) => {
  const widget = await defineKind(cluster, "Widget");
  const batch = uniqueName("batch");
  await cluster.patch("CustomResourceDefinition", widget.resource, { metadata: { labels: { batch } } });
  const neighbour = await cluster.createNamespace();
  await namespace.apply(widget.build("here", {}, { spec: { size: 1 } }));
  await neighbour.apply(widget.build("there", {}, { spec: { size: 2 } }));
  const { id } = await json(place.cli, ["select", "-A", "--kinds", "crd", "-l", `batch=${batch}`, "--yes"]);
  await expect.poll(() => cluster.get("CustomResourceDefinition", widget.resource)).toBeUndefined();

  const plan = await place.library.restore(id, { dryRun: true });
  const result = await place.library.restore(id);

  expect(plan.counts).toMatchObject({ planned: 3, failed: 0 });
  expect(result.counts).toMatchObject({ restored: 3, failed: 0 });
  expect((await namespace.get(widget.kind, "here")).spec).toEqual({ size: 1 });
  expect((await neighbour.get(widget.kind, "there")).spec).toEqual({ size: 2 });
});

test("a finished PipelineRun or Workflow does not run again unless it is named", async ({
  cluster,
  namespace,
  place,
}) => {
  const [pipelineRun, workflow] = await Promise.all([
    defineKind(cluster, "PipelineRun", { group: "tekton.dev" }),
    defineKind(cluster, "Workflow", { group: "argoproj.io", version: "v1alpha1" }),
  ]);
  const at = "2020-01-01T00:00:00Z";
  const succeeded = (status: string) => ({
    status: { conditions: [{ type: "Succeeded", status, lastTransitionTime: at }] },
  });
  await namespace.apply(pipelineRun.build("passed", OLD, succeeded("True")));
  await namespace.apply(pipelineRun.build("broke", OLD, succeeded("False")));
  await namespace.apply(pipelineRun.build("running", OLD, succeeded("Unknown")));
  await namespace.apply(workflow.build("passed", OLD, { status: { phase: "Succeeded", finishedAt: at } }));
  const { id, counts } = await place.collect("old", { kinds: [pipelineRun.resource, workflow.resource] });
  expect(counts.deleted).toBe(4);

  expect(outcomesOf(await json(place.cli, ["restore", id, "--yes"]))).toEqual({
    "PipelineRun/passed": "skipped",
    "PipelineRun/broke": "skipped",
    "PipelineRun/running": "restored",
    "Workflow/passed": "skipped",
  });
  expect(await namespace.names(workflow.kind)).toEqual([]);

  await place.library.restore(id, { objects: ["pipelinerun/broke"] });
  expect(await namespace.names(pipelineRun.kind)).toEqual(["broke", "running"]);
});
