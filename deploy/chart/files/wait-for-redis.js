// Exits once HOST:PORT, its argument, takes a connection. A Service takes none until its pod is ready.
const [host, port] = process.argv[1].split(":");

function attempt() {
  const socket = process.getBuiltinModule("node:net").connect({ host, port, timeout: 3000 }, () => process.exit());
  socket.on("timeout", () => socket.destroy(new Error("no answer")));
  socket.on("error", (error) => {
    console.log(`Waiting for Redis at ${host}:${port}: ${error.code ?? error.message}`);
    setTimeout(attempt, 1000);
  });
}

// A container's first process ignores the signals that it doesn't handle.
process.on("SIGTERM", () => process.exit(1));
attempt();
