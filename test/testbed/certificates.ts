import { generate } from "selfsigned";

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export function createAuthority(): Promise<KeyPair> {
  return issue({ commonName: "kubesweep-testbed" }, [
    { name: "basicConstraints", cA: true, critical: true },
    { name: "keyUsage", keyCertSign: true, digitalSignature: true, critical: true },
  ]);
}

export function loopbackCertificate(ca: KeyPair): Promise<KeyPair> {
  const altNames = [
    { type: 7, ip: "127.0.0.1" },
    { type: 2, value: "localhost" },
  ];
  return issue({ commonName: "localhost" }, [{ name: "subjectAltName", altNames }], ca);
}

/** Kubernetes reads the common name as the user and the organization as a group. */
export function clientCertificate(ca: KeyPair, user: string, group: string): Promise<KeyPair> {
  return issue({ commonName: user, organizationName: group }, [{ name: "extKeyUsage", clientAuth: true }], ca);
}

async function issue(subject: Record<string, string>, extensions: object[], ca?: KeyPair): Promise<KeyPair> {
  const attributes = Object.entries(subject).map(([name, value]) => ({ name, value }));
  const notBeforeDate = new Date(Date.now() - 3_600_000);
  const pems = await generate(attributes, { keyType: "ec", algorithm: "sha256", notBeforeDate, extensions, ca });
  return { cert: pems.cert, key: pems.private };
}
