import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { CreateBucketCommand, paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import { reservePort } from "./ports.ts";
import { start } from "./process.ts";
import { program } from "./programs.ts";
import { fastScratchFolder } from "./scratch.ts";

export interface S3Server {
  url: string;
  bucket: string;
  /** The value for `--backup-store`. */
  store: string;
  /** Give this to every process that uses the AWS SDK, which otherwise looks for a cloud's metadata address. */
  env: Record<string, string>;
  /** Of every object in the bucket, sorted. */
  keys(): Promise<string[]>;
  /** With SIGKILL. */
  kill(): Promise<void>;
  stop(): Promise<void>;
}

const BUCKET = "backups";
const REGION = "us-east-1";

/** A throwaway MinIO on loopback, with one empty bucket. */
export async function startS3(): Promise<S3Server> {
  const minio = await program("minio");
  const address = `127.0.0.1:${await reservePort()}`;
  const url = `http://${address}`;
  const credentials = { accessKeyId: "testbed", secretAccessKey: randomUUID() };
  const scratch = fastScratchFolder();
  const child = start(minio, ["server", "--quiet", "--address", address, join(scratch.path, "data")], {
    env: {
      HOME: scratch.path,
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
    },
  });
  const isReady = () =>
    fetch(`${url}/minio/health/cluster`).then(
      ({ ok }) => ok,
      () => false,
    );
  await child.until("MinIO to be ready", isReady);

  // This process uses the SDK too.
  process.env.AWS_EC2_METADATA_DISABLED = "true";
  const client = new S3Client({ endpoint: url, region: REGION, credentials, forcePathStyle: true });
  await client.send(new CreateBucketCommand({ Bucket: BUCKET }));

  return {
    url,
    bucket: BUCKET,
    store: `s3://${BUCKET}/kubesweep`,
    env: {
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_REGION: REGION,
      AWS_EC2_METADATA_DISABLED: "true",
    },
    async keys() {
      const keys: string[] = [];
      for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: BUCKET })) {
        keys.push(...Contents.map(({ Key }) => Key));
      }
      return keys.sort();
    },
    kill: async () => void (await child.kill()),
    async stop() {
      client.destroy();
      await child.kill();
      await scratch.remove();
    },
  };
}
