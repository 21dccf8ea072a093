import { randomBytes } from "node:crypto";
import {
  type _Object,
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  NoSuchKey,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from "@aws-sdk/client-s3";
import pMap from "p-map";
import { BackupError } from "./error.ts";
import { isRunId, type ListableVault, type RecordShelf, type StoredBackup } from "./vault.ts";

const CHUNK = "chunk-";
const RECORD = "record-";
const NOTE = ".count";
const AT_ONCE = 8;

/** A folder a run, with an object for each chunk and for each part of its record. */
export class S3Vault implements ListableVault, RecordShelf {
  readonly #client: S3Client;
  readonly #bucket: string;
  readonly #prefix: string;

  /** `prefix` is empty, or ends in a slash. */
  constructor(bucket: string, prefix: string) {
    const { AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_S3, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
    // Other makers' servers rarely have a host name for each bucket, or a region.
    const isOwnServer = Boolean(AWS_ENDPOINT_URL || AWS_ENDPOINT_URL_S3);
    // The warning is about later versions of the SDK than the one that we pin, so a user can do nothing about it.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
    this.#client = new S3Client({
      forcePathStyle: isOwnServer,
      region: AWS_REGION || AWS_DEFAULT_REGION || (isOwnServer ? "us-east-1" : undefined),
      followRegionRedirects: true,
      requestHandler: { connectionTimeout: 5000, requestTimeout: 60_000, throwOnRequestTimeout: true },
    });
    this.#bucket = bucket;
    this.#prefix = prefix;
  }

  append(runId: string, chunk: Buffer): Promise<void> {
    return this.#put(`${runId}/${CHUNK}${Date.now()}-${randomBytes(6).toString("hex")}`, chunk);
  }

  async *chunks(runId: string): AsyncGenerator<{ address: string; sealed: Buffer }> {
    for (const { Key = "" } of isRunId(runId) ? await this.#under(`${runId}/${CHUNK}`) : []) {
      const address = Key.slice(Key.lastIndexOf("/") + 1);
      const sealed = await this.chunkAt(runId, address);
      if (sealed) yield { address, sealed };
    }
  }

  chunkAt(runId: string, address: string): Promise<Buffer | undefined> {
    return this.#get(`${runId}/${address}`);
  }

  async has(runId: string): Promise<boolean> {
    const first = new ListObjectsV2Command({
      Bucket: this.#bucket,
      Prefix: `${this.#prefix}${runId}/${CHUNK}`,
      MaxKeys: 1,
    });
    return isRunId(runId) && Boolean((await this.#orRefuse(this.#client.send(first))).Contents?.length);
  }

  async remove(runId: string): Promise<void> {
    const remove = ({ Key }: _Object) => this.#client.send(new DeleteObjectCommand({ Bucket: this.#bucket, Key }));
    const ours = (await this.#under(`${runId}/`)).filter((object) => this.#runOf(object));
    await this.#orRefuse(pMap(ours, remove, { concurrency: AT_ONCE }));
  }

  async list(): Promise<StoredBackup[]> {
    const backups = new Map<string, StoredBackup>();
    for (const object of await this.#under("")) {
      const runId = this.#runOf(object);
      if (!runId) continue;
      const { bytes = 0, savedAt = 0 } = backups.get(runId) ?? {};
      backups.set(runId, {
        runId,
        bytes: bytes + (object.Size ?? 0),
        savedAt: Math.max(savedAt, Number(object.LastModified)),
      });
    }
    return [...backups.values()];
  }

  putRecord(runId: string, part: string, sealed: Buffer): Promise<void> {
    return this.#put(`${runId}/${RECORD}${part}`, sealed);
  }

  async getRecord(runId: string, part: string): Promise<Buffer | undefined> {
    return isRunId(runId) ? this.#get(`${runId}/${RECORD}${part}`) : undefined;
  }

  async readNote(): Promise<string | undefined> {
    return (await this.#get(NOTE))?.toString();
  }

  writeNote(text: string): Promise<void> {
    return this.#put(NOTE, Buffer.from(text));
  }

  close(): void {
    this.#client.destroy();
  }

  /** Whatever else is under the prefix is not ours to count or to remove. */
  #runOf({ Key = "" }: _Object): string | undefined {
    const [runId = "", name = "", deeper] = Key.slice(this.#prefix.length).split("/");
    return isRunId(runId) && deeper === undefined && /^(chunk-\d+-[0-9a-f]{12}|record-(run|entries))$/.test(name)
      ? runId
      : undefined;
  }

  async #put(key: string, Body: Buffer): Promise<void> {
    await this.#orRefuse(
      this.#client.send(new PutObjectCommand({ Bucket: this.#bucket, Key: this.#prefix + key, Body })),
    );
  }

  #get(key: string): Promise<Buffer | undefined> {
    const read = async (): Promise<Buffer | undefined> => {
      const { Body } = await this.#client.send(new GetObjectCommand({ Bucket: this.#bucket, Key: this.#prefix + key }));
      return Body && Buffer.from(await Body.transformToByteArray());
    };
    return this.#orRefuse(read().catch((error) => (error instanceof NoSuchKey ? undefined : Promise.reject(error))));
  }

  #under(prefix: string): Promise<_Object[]> {
    const list = async (): Promise<_Object[]> => {
      const pages: _Object[][] = [];
      const query = { Bucket: this.#bucket, Prefix: this.#prefix + prefix };
      for await (const { Contents = [] } of paginateListObjectsV2({ client: this.#client }, query))
        pages.push(Contents);
      return pages.flat();
    };
    return this.#orRefuse(list());
  }

  #orRefuse<T>(request: Promise<T>): Promise<T> {
    return request.catch(({ name, message, code }: NodeJS.ErrnoException) => {
      const cause = [code ?? (name === "Error" ? undefined : name), message].filter(Boolean).join(": ");
      throw new BackupError(
        `Can't use the backup store s3://${this.#bucket}/${this.#prefix} (${cause}), and nothing is deleted unsaved. Check the bucket, and the AWS_ variables for its endpoint and credentials.`,
      );
    });
  }
}
