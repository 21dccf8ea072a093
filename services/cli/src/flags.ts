import { InvalidArgumentError, Option } from "commander";

export interface TargetFlags {
  kubeconfig?: string;
  context?: string[];
  as?: string;
  remote?: string;
  concurrency?: number;
  qps?: number;
  requestTimeout?: string;
  backupDir?: string;
  backupStore?: string;
  backupDays?: number;
  backupLimit?: number;
}

export interface OutputFlags {
  output: "table" | "wide" | "json" | "name";
}

export interface ConsentFlags {
  yes?: boolean;
  dryRun?: boolean;
}

export type ServiceName = "watcher" | "worker" | "api";

export interface ServiceFlags {
  redis: string;
  listen: string;
  logLevel: string;
  kubeconfig?: string;
  context?: string;
  requestTimeout?: string;
  namespace?: string;
  tenantServiceAccount?: string;
  reportOnly?: boolean;
  concurrency?: number;
  qps?: number;
  backupStore?: string;
  backupDays?: number;
  backupLimit?: number;
  allowSink?: string[];
}

export type RunFlags = TargetFlags & OutputFlags & ConsentFlags & { namespace?: string[] };

/** An unset shell variable must neither turn a flag off, nor make it swallow the next, which may be --dry-run. */
export function given(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("It is empty.");
  if (/^-./.test(value)) throw new InvalidArgumentError("That is a flag, so its value is missing.");
  return value;
}

export function each(value: string, earlier: string[] = []): string[] {
  return [...earlier, given(value)];
}

export function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => given(item).trim())];
}

export function wholeNumber(least: number): (value: string) => number {
  return (value) => {
    if (!/^\d{1,9}$/.test(value) || Number(value) < least)
      throw new InvalidArgumentError(`Write a whole number from ${least} up.`);
    return Number(value);
  };
}

function size(value: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([KMG])i?B?$/i.exec(value) ?? [];
  if (!amount) throw new InvalidArgumentError("Write a size such as 500Mi or 2Gi.");
  return Number(amount) * 1024 ** ("KMG".indexOf(unit.toUpperCase()) + 1);
}

export function flag<T>(spelling: string, description: string, parse?: (value: string, earlier: T) => T): Option {
  const option = new Option(spelling, description);
  return parse ? option.argParser(parse) : option;
}

export function under(heading: string, options: Option[]): Option[] {
  return options.map((option) => option.helpGroup(`${heading}:`));
}

export const kubeconfig = (): Option => flag("--kubeconfig <file>", "in place of KUBECONFIG and ~/.kube/config", given);
export const concurrency = (): Option => flag("--concurrency <n>", "requests in flight (default: 32)", wholeNumber(1));
export const requestTimeout = (): Option =>
  flag("--request-timeout <duration>", "the deadline of each request (default: 30s)");

export function backupFlags(standardLimit: string): Option[] {
  return [
    flag("--backup-store <url>", "keep backups and records in object storage: s3://BUCKET/PREFIX", given),
    flag("--backup-days <n>", "how long backups are kept (default: 7)", wholeNumber(1)),
    flag("--backup-limit <size>", `room for all backups (default: ${standardLimit}, and no limit in a store)`, size),
  ];
}

/** Where runs and their backups are: with a service, or with this process. */
export function storeFlags(): Option[] {
  return [
    remote().conflicts([
      "kubeconfig",
      "as",
      "concurrency",
      "qps",
      "requestTimeout",
      "backupDir",
      "backupStore",
      "backupDays",
      "backupLimit",
    ]),
    flag("--backup-dir <folder>", "where backups are kept (default: ~/.local/state/kubesweep/backups)", given),
    ...backupFlags("2Gi"),
  ];
}

export function remote(): Option {
  return flag("--remote <url>", "hand the command to a running service; set KUBESWEEP_TOKEN", given);
}

export function targetFlags(): Option[] {
  return under("Cluster", [
    kubeconfig(),
    flag("--context <name>", "a kubeconfig context; repeat it for several clusters", each),
    flag("--as <user>", "impersonate a user", given),
    concurrency(),
    flag("--qps <n>", "requests a second (default: 0, unlimited)", wholeNumber(0)),
    requestTimeout(),
    ...storeFlags(),
  ]);
}

export function output(formats = ["table", "wide", "json", "name"]): Option {
  return flag("-o, --output <format>", "results go to stdout, all else to stderr").choices(formats).default("table");
}

export function consentFlags(): Option[] {
  return [flag("-y, --yes", "don't ask; this never overrides a limit"), flag("--dry-run", "only plan")];
}

/** Each is the policy field of its name. Given twice, a selector or condition narrows. */
export function policyFlags(): Option[] {
  const and = (join: (a: string, b: string) => string) => (value: string, earlier?: string) =>
    earlier === undefined ? given(value) : join(earlier, given(value));
  return [
    ...under("Scope", [
      flag("-n, --namespace <name>", "a name or pattern; repeatable (default: the context's)", commaList),
      flag("-A, --all-namespaces", "everywhere, cluster-scoped kinds too").conflicts("namespace"),
      flag("--exclude-namespaces <names>", "names or patterns to leave out", commaList),
      flag("--cluster-scoped", "search cluster-scoped kinds too"),
      flag("--no-cluster-scoped", "with -A: don't"),
      flag(
        "--kinds <kinds>",
        "as kubectl spells them, or patterns: deploy,cm or '*.knative.dev' or '*,pvc'",
        commaList,
      ),
      flag("--exclude-kinds <kinds>", "kinds or patterns to leave out", commaList),
      flag(
        "-l, --selector <selector>",
        "a label selector; < and > work too",
        and((a, b) => `${a},${b}`),
      ),
      flag("--owner <kind/name>", "only what this live object owns", given),
      flag("--older-than <duration>", "such as 90m, 12h, 30d or 2w"),
      flag(
        "--where <expression>",
        "a CEL condition over `object` and `time`",
        and((a, b) => `(${a}\n) && (${b}\n)`),
      ),
    ]),
    ...under("Safety", [
      flag(
        "--include <guards>",
        "lift guards: controlled, in-use, declared, foreign, volumes, contents, stateful",
        commaList,
      ),
      flag("--max-deletes <n>", "stop if the plan is larger", wholeNumber(0)),
      flag("--cascade <how>", "background (default), foreground or orphan"),
      flag("--no-backup", "delete with no way back"),
    ]),
  ];
}
