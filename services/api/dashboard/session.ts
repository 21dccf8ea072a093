import { useEffect, useState } from "preact/hooks";
import { call, RequestError, refusals } from "./api.ts";

export interface Session {
  state: "unknown" | "in" | "out";
  problem?: string;
}

const WRONG_TOKEN = "That is not this service's token.";

let session: Session = { state: "unknown" };
let show: (session: Session) => void = () => undefined;

function set(next: Session): void {
  session = next;
  show(next);
}

/** For the one component at the root. */
export function useSession(): Session {
  const [shown, setShown] = useState(session);
  useEffect(() => {
    show = setShown;
    setShown(session);
  }, []);
  return shown;
}

/** Signs in from a `#token=` link, now or when one is pasted later, or else from the cookie. */
export function resumeSession(): void {
  refusals.addEventListener("unauthorized", () => {
    if (session.state === "in") set({ state: "out", problem: "Your session has ended." });
  });
  addEventListener("hashchange", signInFromLink);
  if (signInFromLink()) return;
  call("GET", "/session").then(
    () => set({ state: "in" }),
    ({ status, message }: RequestError) => set({ state: "out", problem: status === 401 ? undefined : message }),
  );
}

function signInFromLink(): boolean {
  const token = /^#token=(.*)/.exec(location.hash)?.[1];
  if (token === undefined) return false;
  history.replaceState(null, "", "#/");
  void signIn(token);
  return true;
}

/** The token is exchanged for a cookie that scripts can't read, and is kept nowhere. */
export async function signIn(token: string): Promise<void> {
  try {
    // No header can carry other characters, and fetch would fail as if the service were away.
    if (/[^ -\xff]/.test(token.trim())) throw new RequestError(401, WRONG_TOKEN);
    await call("POST", "/session", { headers: { authorization: `Bearer ${token.trim()}` } });
    set({ state: "in" });
  } catch (error) {
    const { status, message } = error as RequestError;
    set({ state: "out", problem: status === 401 ? WRONG_TOKEN : message });
  }
}

export async function signOut(): Promise<void> {
  await call("DELETE", "/session");
  sessionStorage.clear();
  set({ state: "out" });
}
