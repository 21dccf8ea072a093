// Usage: node delay-relay.js PORT TARGET_PORT ROUND_TRIP_MS
import { connect, createServer } from "node:net";

const [port, targetPort, roundTripMs] = process.argv.slice(2).map(Number);

/** Timers of one length fire in the order that they were set, so the bytes keep theirs. */
function relay(from, to) {
  const later = (act) => setTimeout(act, roundTripMs / 2);
  from.on("data", (chunk) => later(() => to.write(chunk)));
  from.on("end", () => later(() => to.end()));
  from.on("error", () => later(() => to.destroy()));
}

const options = { noDelay: true, allowHalfOpen: true };

createServer(options, (client) => {
  const server = connect({ ...options, host: "127.0.0.1", port: targetPort });
  relay(client, server);
  relay(server, client);
}).listen(port, "127.0.0.1");
