import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";

// Backup format 1 as docs/undo.md states it. It shares no code with the product, which will move on to later formats.
const NONCE_AT = 9;
const TAG_AT = 21;
const BODY_AT = 37;

/** Opens a chunk, passes its JSON through `edit`, and seals it again under the same key. */
export function editChunk(chunk: Buffer, secret: string, runId: string, edit: (json: string) => string): Buffer {
  const key = Buffer.from(hkdfSync("sha256", secret, "kubesweep", "backup key", 32));
  const covered = (header: Buffer) => Buffer.concat([header, Buffer.from(runId)]);

  const decipher = createDecipheriv("aes-256-gcm", key, chunk.subarray(NONCE_AT, TAG_AT));
  decipher.setAAD(covered(chunk.subarray(0, TAG_AT))).setAuthTag(chunk.subarray(TAG_AT, BODY_AT));
  const json = brotliDecompressSync(Buffer.concat([decipher.update(chunk.subarray(BODY_AT)), decipher.final()]));

  const header = Buffer.concat([chunk.subarray(0, NONCE_AT), randomBytes(TAG_AT - NONCE_AT)]);
  const cipher = createCipheriv("aes-256-gcm", key, header.subarray(NONCE_AT)).setAAD(covered(header));
  const body = Buffer.concat([cipher.update(brotliCompressSync(edit(json.toString()))), cipher.final()]);
  return Buffer.concat([header, cipher.getAuthTag(), body]);
}

/** The same for each chunk of a backup file, where a chunk is behind its length. */
export function editChunks(file: Buffer, secret: string, runId: string, edit: (json: string) => string): Buffer {
  const parts: Buffer[] = [];
  for (let at = 0; at < file.length; ) {
    const end = at + 4 + file.readUInt32BE(at);
    const chunk = editChunk(file.subarray(at + 4, end), secret, runId, edit);
    const length = Buffer.alloc(4);
    length.writeUInt32BE(chunk.length);
    parts.push(length, chunk);
    at = end;
  }
  return Buffer.concat(parts);
}
