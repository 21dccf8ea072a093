import { fileURLToPath } from "node:url";
import { isListening, reservePort } from "./ports.ts";
import { start } from "./process.ts";

export interface DelayProxy {
  url: string;
  stop(): Promise<unknown>;
}

const RELAY = fileURLToPath(new URL("delay-relay.js", import.meta.url));

/**
 * Puts a loopback server a round trip away. It relays TCP in a process of its own,
 * so it costs no TLS and a busy caller doesn't stretch the delay.
 */
export async function startDelayProxy(target: string, roundTripMs: number): Promise<DelayProxy> {
  const port = await reservePort();
  const { protocol, port: targetPort } = new URL(target);
  const relay = start(process.execPath, [RELAY, `${port}`, targetPort, `${roundTripMs}`]);
  await relay.until("the delay proxy to listen", () => isListening(port));
  return { url: `${protocol}//127.0.0.1:${port}`, stop: () => relay.kill() };
}
