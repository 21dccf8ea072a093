import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../use-action.ts";
import { Notice } from "./notice.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  /** The text of the button that closes it. That has the focus, so a stray Enter does no harm. */
  dismiss?: string;
  /** The button that goes ahead. */
  proceed?: ComponentChildren;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser confines the focus to it and closes it on Escape. */
export function Dialog({ title, onClose, dismiss = "Back", proceed, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const back = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    back.current?.focus();
    // Closing, unlike removal, gives the focus back.
    return () => element?.close();
  }, []);
  // The event of a dialog that was removed comes later, and must not close the next one.
  const closed = ({ currentTarget }: { currentTarget: Element }): unknown => currentTarget.isConnected && onClose();
  return (
    <dialog ref={dialog} aria-label={title} onClose={closed}>
      <div class="stack">
        <h2>{title}</h2>
        {children}
        <div class="buttons">
          <button ref={back} type="button" onClick={onClose}>
            {dismiss}
          </button>
          {proceed}
        </div>
      </div>
    </dialog>
  );
}

interface ConfirmProps extends Omit<DialogProps, "proceed"> {
  verb: string;
  act(): Promise<unknown>;
}

export function Confirm({ verb, act, children, ...dialog }: ConfirmProps): VNode {
  const { run, busy, problem } = useAction();
  const proceed = (
    <button type="button" class="danger" aria-busy={busy} onClick={() => run(() => act().then(dialog.onClose))}>
      {verb}
    </button>
  );
  return (
    <Dialog {...dialog} proceed={proceed}>
      {children}
      {problem && <Notice tone="bad">{problem}</Notice>}
    </Dialog>
  );
}
