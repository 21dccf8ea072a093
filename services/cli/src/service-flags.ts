import { type Command, InvalidArgumentError, type Option } from "commander";
import {
  backupFlags,
  commaList,
  concurrency,
  flag,
  given,
  kubeconfig,
  requestTimeout,
  type ServiceName,
  wholeNumber,
} from "./flags.ts";

function truth(value: string): boolean {
  if (!/^(true|false|1|0)$/i.test(value)) throw new InvalidArgumentError("Write true or false.");
  return /^(true|1)$/i.test(value);
}

/** Each can also be set as KUBESWEEP_ and its name. */
function flagsOf(services: ServiceName[]): Option[] {
  const has = (...names: ServiceName[]): boolean => names.some((name) => services.includes(name));
  const options = [
    flag("--redis <url>", "redis:// or rediss://", given).makeOptionMandatory(),
    // Port 0 lets several workers share a machine.
    flag("--listen <host:port>", "for health, metrics and the API").default(`127.0.0.1:${has("api") ? 8080 : 0}`),
    kubeconfig(),
    flag("--context <name>", "the cluster that holds the policies", given),
    requestTimeout(),
    flag("--namespace <name>", "where kubesweep is installed: guarded, and home of the pause", given),
    flag("--log-level <level>", "of the JSON log on stdout")
      .choices(["debug", "info", "warn", "error"])
      .default("info"),
    has("worker", "watcher") &&
      flag(
        "--tenant-service-account <name>",
        "SweepPolicies and ConditionalTTLs act as this account of their namespace",
        given,
      ),
    has("worker") && [
      flag("--report-only [true|false]", "delete nothing, whatever policies say", truth),
      concurrency(),
      flag(
        "--qps <n>",
        "requests a second to each cluster, by all workers together; 0 is unlimited (default: 500)",
        wholeNumber(0),
      ),
      ...backupFlags("512Mi"),
      flag("--allow-sink <origin>", "a CloudEvent sink outside the cluster; repeatable", commaList),
    ],
  ];
  return options
    .flat()
    .filter((option) => option !== false)
    .map((option) => option.env(`KUBESWEEP_${option.name().toUpperCase().replaceAll("-", "_")}`));
}

export function addServiceCommands(
  add: (name: string, about: { summary: string; examples: string[]; options: Option[] }) => Command,
): void {
  const commands: [string, string, ServiceName[]][] = [
    ["serve", "the watcher, a worker and the API in one process", ["api", "worker", "watcher"]],
    ["watcher", "turn policies, schedules and cluster events into jobs", ["watcher"]],
    ["worker", "execute the queues' jobs", ["worker"]],
    ["api", "serve the HTTP API and the dashboard", ["api"]],
  ];
  for (const [name, summary, services] of commands) {
    add(name, { summary, examples: [`${name} --redis redis://127.0.0.1:6379`], options: flagsOf(services) }).action(
      async (values) => (await import("./commands/serve.ts")).runServices(services, values),
    );
  }
}
