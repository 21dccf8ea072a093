import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants } from "node:zlib";
import { BackupError } from "./error.ts";
import type { BackupKey } from "./key.ts";

// A sealed chunk: format (1 byte), key id (8), nonce (12), tag (16), then Brotli of JSON under AES-256-GCM.
// The header and the run's id are authenticated too, so a chunk can't be passed off as another run's.
// Format 1 is sealed alike. It differs only in that its backups have no end chunk.
const FORMAT = 2;
const KEY_ID_AT = 1;
const NONCE_AT = 9;
const TAG_AT = 21;
const BODY_AT = 37;

export async function seal(value: unknown, key: BackupKey, runId: string): Promise<Buffer> {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1 };
  const packed = await promisify(brotliCompress)(JSON.stringify(value), { params, chunkSize: 1 << 18 });
  const header = Buffer.concat([Buffer.of(FORMAT), key.id, randomBytes(TAG_AT - NONCE_AT)]);
  const cipher = createCipheriv("aes-256-gcm", key.bytes, header.subarray(NONCE_AT));
  cipher.setAAD(Buffer.concat([header, Buffer.from(runId)]));
  const body = [cipher.update(packed), cipher.final()];
  return Buffer.concat([header, cipher.getAuthTag(), ...body]);
}

/** Undefined if the chunk is damaged. Throws if it is whole, for all we know, but not ours to read. */
export async function unseal<T>(chunk: Buffer, key: BackupKey, runId: string): Promise<T | undefined> {
  const refusal = (why: string): BackupError => new BackupError(`The backup of run ${runId} ${why}.`);
  if (chunk.length < BODY_AT || chunk[0] === 0) return undefined;
  if ((chunk[0] as number) > FORMAT) throw refusal(`has format ${chunk[0]}, which needs a newer kubesweep`);
  if (!key.id.equals(chunk.subarray(KEY_ID_AT, NONCE_AT))) {
    throw refusal(
      "was made with another key. Set KUBESWEEP_BACKUP_KEY to the key of that time, or unset it if that was the one in backup.key",
    );
  }
  let packed: Buffer;
  try {
    const decipher = createDecipheriv("aes-256-gcm", key.bytes, chunk.subarray(NONCE_AT, TAG_AT), {
      authTagLength: 16,
    });
    decipher.setAAD(Buffer.concat([chunk.subarray(0, TAG_AT), Buffer.from(runId)]));
    decipher.setAuthTag(chunk.subarray(TAG_AT, BODY_AT));
    packed = Buffer.concat([decipher.update(chunk.subarray(BODY_AT)), decipher.final()]);
  } catch {
    return undefined;
  }
  return JSON.parse((await promisify(brotliDecompress)(packed, { chunkSize: 1 << 18 })).toString());
}
