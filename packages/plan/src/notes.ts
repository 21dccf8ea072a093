import { type Gap, isVolume, type Node, profileOf } from "@kubesweep/graph";
import { qualifiedKind } from "@kubesweep/kube";
import { someOf } from "@kubesweep/policy";
import type { Plan } from "./plan.ts";

const KINDS_NAMED = 8;

/** What a person should know before consenting to a plan that is not empty. */
export function notesOn(plan: Plan, gaps: Gap[]): string[] {
  return plan.planned.size === 0 ? [] : [...unreadNotes(plan, gaps), ...irreversibleNotes(plan)];
}

/** The lists that were missed without keeping anything. */
function unreadNotes({ graph }: Plan, gaps: Gap[]): string[] {
  const nameOf = (gap: Gap): string => (gap.kind ? qualifiedKind(gap) : `the API group ${gap.group}`);
  const known = new Set(gaps.map(nameOf));
  const missed = (elsewhere: boolean): string[] => {
    const lists = graph.unread
      .filter(({ isOnlyElsewhere = false }) => isOnlyElsewhere === elsewhere)
      .map(({ gap }) => gap);
    const rank = (gap: Gap): number => (gap.reason === "unavailable" ? 0 : profileOf(gap).isVital ? 1 : 2);
    const names = lists.sort((a, b) => rank(a) - rank(b) || nameOf(a).localeCompare(nameOf(b))).map(nameOf);
    return names.filter((name) => !known.has(name) && known.add(name));
  };
  const [here, elsewhere] = [missed(false), missed(true)];
  return [
    here.length > 0 &&
      `Could not read ${someOf(here, KINDS_NAMED)}, so the plan can't tell what of those goes too, or needs what goes.`,
    elsewhere.length > 0 && `Could not read ${someOf(elsewhere, KINDS_NAMED)} in other namespaces.`,
  ].filter((note) => note !== false);
}

function irreversibleNotes({ planned, cascade }: Plan): string[] {
  const notes = new Set<string>();
  const note = (node: Node): void => {
    const { loses } = profileOf(node);
    if (loses) notes.add(`Deleting a ${node.kind} takes ${loses}, which restore can't bring back.`);
  };
  planned.forEach(note);
  for (const node of cascade.dependents.keys()) if (!isVolume(node)) note(node);
  return [...notes];
}
