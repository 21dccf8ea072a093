import { readFileSync } from "node:fs";
import { type ProcessOptions, start } from "../testbed/process.ts";

export interface Timing {
  seconds: number;
  /** Undefined where the system has no /proc. */
  peakMb?: number;
  stdout: string;
}

const SAMPLE_EVERY_MS = 10;

/** The most resident memory that a live process has had, as the kernel records it. */
export function peakMb(pid: number): number | undefined {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
  } catch {
    return undefined;
  }
}

/** From before the process starts until it has exited. Its peak can miss only the last sampling interval. */
export async function timeProcess(program: string, args: string[], options: ProcessOptions = {}): Promise<Timing> {
  const began = performance.now();
  const child = start(program, args, { input: "", ...options });
  let peak: number | undefined;
  const sampler = setInterval(() => {
    peak = peakMb(child.pid) ?? peak;
  }, SAMPLE_EVERY_MS);
  const { code, signal, stdout, stderr } = await child.exited;
  const seconds = (performance.now() - began) / 1000;
  clearInterval(sampler);
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code ?? signal}\n${stderr.slice(-3000)}`);
  return { seconds, peakMb: peak, stdout };
}
