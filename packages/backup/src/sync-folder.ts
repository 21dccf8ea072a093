import { open } from "node:fs/promises";

/** A new file is durable only once its folder is. Windows can't open one, and needs no such step. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
