import { BlockList, isIP } from "node:net";

/**
 * The proxy that the environment asks for, read as Go reads it. npm's packages for this know neither CIDR ranges nor
 * that a domain covers its subdomains, and would send through the proxy what kubectl does not.
 */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const variable = (name: string): string => env[name.toUpperCase()] || env[name] || "";
  const proxy = variable(server.protocol === "https:" ? "https_proxy" : "http_proxy");
  const host = server.hostname.replace(/^\[|\]$/g, "");
  const port = server.port || (server.protocol === "https:" ? "443" : "80");
  const exceptions = ["localhost", "127.0.0.0/8", "::1", ...variable("no_proxy").toLowerCase().split(",")];
  if (!proxy || exceptions.some((entry) => covers(entry.trim(), host, port))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(entry: string, host: string, port: string): boolean {
  const [network = "", bits] = entry.split("/");
  const family = isIP(network) === 6 ? "ipv6" : "ipv4";
  if (isIP(network) && Number(bits) <= (family === "ipv6" ? 128 : 32)) {
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, name = entry, onlyPort = port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  const domain = name.replace(/^\*(?=\.)/, "");
  const subdomains = domain.startsWith(".") ? domain : `.${domain}`;
  return entry === "*" || (onlyPort === port && (host === domain || (!isIP(host) && host.endsWith(subdomains))));
}
