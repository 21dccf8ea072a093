import { useRef, useState } from "preact/hooks";

export interface Action {
  /** Does nothing while an earlier call is under way, so that a double click acts once. */
  run(act: () => Promise<unknown>): Promise<void>;
  busy: boolean;
  problem?: string;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const underWay = useRef(false);
  async function run(act: () => Promise<unknown>): Promise<void> {
    if (underWay.current) return;
    underWay.current = true;
    setState({ busy: true });
    const problem = await act().then(
      () => undefined,
      (error: Error) => error.message,
    );
    underWay.current = false;
    setState({ busy: false, problem });
  }
  return { ...state, run };
}
