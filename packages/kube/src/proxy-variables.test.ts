import { expect, test } from "vitest";
import { proxyFor } from "./proxy-variables.ts";

test.for([
  ["https://k8s.example", "", true],
  ["https://localhost:6443", "", false],
  ["https://127.0.0.2:6443", "", false],
  ["https://[::1]:6443", "", false],
  ["https://k8s.example", "*", false],
  ["https://api.k8s.example", "other.example, K8S.example", false],
  ["https://k8s.example", ".k8s.example", true],
  ["https://api.k8s.example", "*.k8s.example", false],
  ["https://notk8s.example", "k8s.example", true],
  ["https://k8s.example:6443", "k8s.example:443", true],
  ["https://k8s.example", "k8s.example:443", false],
  ["https://192.0.2.7:6443", "192.0.2.0/24", false],
  ["https://198.51.100.7:6443", "192.0.2.0/24,100.7,192.0.2.0/99", true],
  ["https://[2001:db8::7]", "2001:db8::/32", false],
])("%s with NO_PROXY=%s is proxied: %s", ([server, NO_PROXY, isProxied]) => {
  const proxy = proxyFor(new URL(server), { https_proxy: "proxy.example:3128", NO_PROXY });
  expect(proxy).toBe(isProxied ? "http://proxy.example:3128" : undefined);
});
