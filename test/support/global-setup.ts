import type { TestProject } from "vitest/node";
import { needsDocker, program } from "../testbed/programs.ts";
import { buildProduct } from "./build.ts";

const SERVERS = ["etcd", "kube-apiserver", "kube-controller-manager", "redis-server"] as const;

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  // A first download must not count against some test's time limit.
  if (!(await needsDocker([...SERVERS]))) await Promise.all([...SERVERS, "kubectl", "helm"].map(program));
  const build = await buildProduct();
  project.provide("dist", build.path);
  return build.remove;
}
