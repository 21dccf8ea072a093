import { Command, type Option } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import * as flags from "./flags.ts";
import { addServiceCommands } from "./service-flags.ts";

// Commands load their code when they run, so that --help and prune-spec don't pay for a cluster client.

const { flag, each, given, under } = flags;

interface Description {
  summary: string;
  examples: string[];
  options?: Option[];
}

const manifestFiles = (): Option =>
  flag("-f, --filename <path>", "a manifest: a file, a folder, or - for stdin; repeatable", each).makeOptionMandatory();

const RULES: Record<string, Description> = {
  select: {
    summary: "delete what a selector, an owner or a condition picks",
    examples: [
      "select -n shop -l 'app=shop,generation<7'",
      "select --kinds deploy --where 'object.spec.replicas == 0' --older-than 30d",
      "select -A -l preview=true --dry-run -o json",
    ],
  },
  prune: {
    summary: "delete what a deploy no longer declares",
    examples: [
      "prune -f manifests/ -l app.kubernetes.io/instance=shop",
      "prune -f desired.yaml --owner harbor/main",
      "prune --spec directive.yaml -f addon.yaml",
    ],
    options: [
      manifestFiles(),
      flag("--spec <file>", "a kOps prune directive that says where to look", given),
      flag(
        "--max-share <percent>",
        "stop a plan that is over this share of what is live (default: 50)",
        flags.wholeNumber(0),
      ),
      flag("--allow-empty", "accept a manifest with no objects, and any share"),
    ],
  },
  pods: {
    summary: "delete dead pods, and force those stuck terminating",
    examples: ["pods -A", "pods -A --context seed --context shoot --older-than 1h"],
    options: [flag("--stuck-for <duration>", "how long past its grace period a pod is stuck (default: 5m)")],
  },
  leases: { summary: "delete node Leases whose Node is gone", examples: ["leases", "leases --yes"] },
  expired: {
    summary: "delete what is past its TTL or expiry date",
    examples: ["expired -A", "expired -n 'preview-*' --kinds namespace --default-ttl 3d"],
    options: [
      flag("--default-ttl <duration>", "the TTL of objects that carry none"),
      flag("--warn-before <duration>", "post an Event on what expires within this time"),
    ],
  },
  unused: { summary: "delete ConfigMaps and Secrets that nothing refers to", examples: ["unused -n shop -l app=shop"] },
};

const EXIT_CODES = `
Exit codes:
  0 done   1 failed   2 bad input, nothing deleted   3 stopped by a limit or for want of consent   4 done, with gaps`;

export function program(): Command {
  const root = new Command("kubesweep")
    .description("A garbage collector for Kubernetes. It shows its plan and asks before it deletes.")
    .version(manifest.version)
    .exitOverride()
    .helpCommand(false)
    .addHelpText(
      "after",
      `${examples(["select -n shop -l 'app=shop,generation<7'", "pods -A", "restore 7f3a90c2d1e4"])}\n${EXIT_CODES}`,
    );

  function add(usage: string, { summary, examples: lines, options = [] }: Description): Command {
    const command = root.command(usage).description(summary).addHelpText("after", examples(lines));
    for (const option of options) command.addOption(option);
    return command;
  }
  const runFlags = (): Option[] => [...flags.consentFlags(), flags.output(), ...flags.targetFlags()];
  const service = (): Option => flags.remote().makeOptionMandatory();

  root.commandsGroup("Collect:");
  for (const [rule, { options = [], ...about }] of Object.entries(RULES)) {
    add(rule, { ...about, options: [...under("Rule", options), ...flags.policyFlags(), ...runFlags()] }).action(
      async (values) => (await import("./commands/rule.ts")).runRule(rule, values),
    );
  }
  add("run", {
    summary: "run the policies in a file, once",
    examples: ["run -f policy.yaml", "run -f policies/ --dry-run"],
    options: [
      flag("-f, --filename <path>", "a file, a folder, or - for stdin; repeatable", each).makeOptionMandatory(),
      flag("-n, --namespace <name>", "for a SweepPolicy that names none (default: the context's)", each),
      ...runFlags(),
    ],
  }).action(async (values) => (await import("./commands/run.ts")).runFiles(values));

  root.commandsGroup("Inspect and undo:");
  add("runs [id]", {
    summary: "list runs, or show one",
    examples: ["runs", "runs 7f3a90c2d1e4 -o json"],
    options: [flags.output(), ...flags.storeFlags()],
  }).action(async (id, values) => (await import("./commands/runs.ts")).showRuns(id, values));
  add("explain <kind/name>", {
    summary: "say what will become of an object, or what became of it",
    examples: ["explain cm/cart-v1 -n shop"],
    options: [
      flag("-n, --namespace <name>", "(default: the context's)", given),
      flags.output(["table", "json"]),
      ...flags.targetFlags(),
    ],
  }).action(async (object, values) => (await import("./commands/explain.ts")).explain(object, values));
  add("restore <id> [kind/name...]", {
    summary: "create again what a run deleted",
    examples: ["restore 7f3a90c2d1e4", "restore 7f3a90c2d1e4 ConfigMap/cart-v1 --yes"],
    options: runFlags(),
  }).action(async (id, objects, values) => (await import("./commands/restore.ts")).restore(id, objects, values));

  root.commandsGroup("Steer a service:");
  const url = "--remote http://127.0.0.1:8080";
  for (const [verb, summary] of [
    ["approve", "let a held run go on, past a limit too"],
    ["cancel", "stop a run"],
  ] as const) {
    add(`${verb} <id>`, {
      summary,
      examples: [`${verb} 7f3a90c2d1e4 ${url}`],
      options: [service(), flags.output()],
    }).action(async (id, values) => (await import("./commands/steer.ts"))[verb](id, values));
  }
  for (const [verb, summary] of [
    ["pause", "stop every worker's deletes"],
    ["resume", "end a pause"],
  ] as const) {
    add(verb, { summary, examples: [`${verb} ${url}`], options: [service()] }).action(async (values) =>
      (await import("./commands/steer.ts")).setPaused(verb === "pause", values),
    );
  }

  root.commandsGroup("Run a service:");
  addServiceCommands(add);

  root.commandsGroup("Print, with no cluster:");
  add("crds", {
    summary: "the CustomResourceDefinitions",
    examples: ["crds | kubectl apply -f -"],
    options: [flag("--policies-only", "leave out ConditionalTTL, to keep a CRD that is already installed")],
  }).action(async (values) => (await import("./commands/crds.ts")).printCrds(values));
  add("prune-spec", {
    summary: "kOps' prune directive for an addon's manifest",
    examples: ["prune-spec -f addon.yaml --addon coredns"],
    options: [
      manifestFiles(),
      flag("--addon <name>", "the addon's name", given),
      flag("-l, --selector <selector>", "in place of kOps' labels"),
    ],
  }).action(async (values) => (await import("./commands/prune-spec.ts")).printPruneSpec(values));
  return root;
}

function examples(lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  kubesweep ${line}`).join("\n")}`;
}
