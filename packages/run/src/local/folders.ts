import { homedir } from "node:os";
import { join } from "node:path";

export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "kubesweep");
}

export function backupKeyFile(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "kubesweep", "backup.key");
}
