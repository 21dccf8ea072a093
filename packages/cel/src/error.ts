const MESSAGE_LENGTH = 200;

/** The message is one short line whatever the data, since it ends up in reports, logs and statuses. */
export class CelError extends Error {
  override readonly name: string = "CelError";
  readonly kind: "compile" | "evaluation" | "not-boolean";

  constructor(kind: CelError["kind"], message: string) {
    const line = message.replace(/\s+/g, " ");
    super(line.length > MESSAGE_LENGTH ? `${line.slice(0, MESSAGE_LENGTH - 3)}...` : line);
    this.kind = kind;
  }
}
