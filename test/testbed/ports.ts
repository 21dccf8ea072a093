import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type Server } from "node:net";

/** Below every system's ephemeral range, so no outgoing connection can take a port while its server is down. */
const FIRST_PORT = 20_000;
const PAIRS = 6_000;

/**
 * A loopback port that stays this process's until it exits, whether or not anything listens on it.
 * Ports come in pairs: holding the even one is the claim on the odd one, which other testbeds respect.
 */
export async function reservePort(): Promise<number> {
  for (;;) {
    const even = FIRST_PORT + 2 * randomInt(PAIRS);
    const claim = await bind(even);
    const trial = claim && (await bind(even + 1));
    if (trial) {
      await once(trial.close(), "close");
      claim.unref();
      return even + 1;
    }
    claim?.close();
  }
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

async function bind(port: number): Promise<Server | undefined> {
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
    return server;
  } catch (error) {
    if (error.code === "EADDRINUSE") return undefined;
    throw error;
  }
}
