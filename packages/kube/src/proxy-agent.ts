// A module of its own, so that undici's main entry is loaded only where there is a proxy.
export { ProxyAgent } from "undici";
