import { isPattern, matchesGlob, type Policy } from "@kubesweep/policy";

const matchers = new WeakMap<string[], (namespace: string) => boolean>();

/** A policy may list thousands of namespaces, and is asked about every object. */
function matcherFor(entries: string[]): (namespace: string) => boolean {
  let matcher = matchers.get(entries);
  if (!matcher) {
    const literals = new Set(entries);
    const patterns = entries.filter(isPattern);
    matcher = (namespace) => literals.has(namespace) || patterns.some((pattern) => matchesGlob(pattern, namespace));
    matchers.set(entries, matcher);
  }
  return matcher;
}

export function coversNamespace({ namespaces, excludeNamespaces }: Policy, namespace: string): boolean {
  if (excludeNamespaces && matcherFor(excludeNamespaces)(namespace)) return false;
  return namespaces === undefined || matcherFor(namespaces)(namespace);
}

export function searchesClusterScoped({ clusterScoped, namespaces }: Policy): boolean {
  return clusterScoped ?? namespaces === undefined;
}

export function literalNamespaces(namespaces: string[] = []): string[] {
  return [...new Set(namespaces.filter((namespace) => !isPattern(namespace)))];
}
