import { InputError } from "@kubesweep/policy";
import type { S3Vault } from "./s3-vault.ts";

/** The AWS SDK is loaded only here, since it takes longer to load than most runs take. */
export async function openStore(url: string): Promise<S3Vault> {
  const [, bucket, path = ""] = /^s3:\/\/([a-z0-9][a-z0-9.-]{1,254})(?:\/+([^?#]*?)\/*)?$/.exec(url.trim()) ?? [];
  if (!bucket)
    throw new InputError(
      "--backup-store takes s3://BUCKET/PREFIX. Give another endpoint, and credentials, in the AWS_ variables.",
    );
  const { S3Vault } = await import("./s3-vault.ts");
  return new S3Vault(bucket, path && `${path}/`);
}
