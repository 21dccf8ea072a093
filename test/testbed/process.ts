import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import type { Writable } from "node:stream";
import { until } from "./poll.ts";

export interface ProcessOptions {
  /** Added to PATH, which is all that a child inherits. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  input?: string | Buffer;
}

export interface Outcome {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface Process {
  pid: number;
  stdin: Writable;
  /** What it has written so far. */
  readonly stdout: string;
  readonly stderr: string;
  exited: Promise<Outcome>;
  /** Sends a signal, SIGKILL by default, and waits for the exit. */
  kill(signal?: NodeJS.Signals): Promise<Outcome>;
  signal(signal: NodeJS.Signals): void;
  /** Polls, and fails with the process's last output if it exits first or the time is up. */
  until<T>(what: string, probe: () => T | Promise<T>, timeoutMs?: number): Promise<NonNullable<T>>;
}

/**
 * The kernel closes descriptor 3 however this process ends, SIGKILL included. A subshell waits for that and kills
 * the child's own process group; `exec` leaves the child with the pid, signals and exit code that we see.
 */
const TETHER = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Starts a program that cannot outlive this process. Its standard input stays open unless `input` is given. */
export function start(program: string, args: string[], { env, cwd, input }: ProcessOptions = {}): Process {
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", program, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  // A program may exit without reading its input.
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  child.once("exit", () => child.stdio[3].destroy());

  let ended = false;
  const exited = once(child, "close").then(([code, signal]) => {
    ended = true;
    return { code, signal, ...output };
  });

  return {
    pid: child.pid,
    stdin: child.stdin,
    get stdout() {
      return output.stdout;
    },
    get stderr() {
      return output.stderr;
    },
    exited,
    signal: (signal) => void child.kill(signal),
    kill(signal = "SIGKILL") {
      child.kill(signal);
      return exited;
    },
    until(what, probe, timeoutMs) {
      const whileAlive = async () => {
        const wasEnded = ended;
        const answer = await probe();
        if (!answer && wasEnded) throw new Error(`${basename(program)} exited during the wait for ${what}`);
        return answer;
      };
      return until(what, whileAlive, timeoutMs).catch((error) => {
        throw new Error(`${error.message}\n${output.stdout.slice(-3000)}${output.stderr.slice(-3000)}`);
      });
    },
  };
}

/** Runs a program to its end, whatever its exit code. */
export function run(program: string, args: string[], options: ProcessOptions = {}): Promise<Outcome> {
  return start(program, args, { ...options, input: options.input ?? "" }).exited;
}

/** Runs a program that must succeed, and returns its standard output. */
export async function succeed(program: string, args: string[], options?: ProcessOptions): Promise<string> {
  const { code, signal, stdout, stderr } = await run(program, args, options);
  if (code === 0) return stdout;
  throw new Error(`${basename(program)} ${args.join(" ")} ended with ${code ?? signal}\n${stderr || stdout}`);
}

/** Spells `{a: 1}` as `--a=1`. */
export function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}
