import { useEffect, useState } from "preact/hooks";
import { type Query, runPath, withQuery } from "./api.ts";

/** The address after `#`: `#/runs/ID?a=b` is the section `runs`, an id and a query. */
export interface Route {
  section: string;
  id?: string;
  query: Record<string, string>;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, section = "", id, search] = /^#\/([^/?]*)(?:\/([^?]+))?(?:\?(.*))?$/.exec(hash) ?? [];
  return { section, id, query: Object.fromEntries(new URLSearchParams(search)) };
}

export const runLink = (id: string): string => `#${runPath(id)}`;
export const runsLink = (policy: string): string => withQuery("#/runs", { policy });
export const explainLink = (question: Query): string => withQuery("#/explain", question);
