import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { listenPrivately } from '../http-server';
import type { Endpoints } from '../local-runtime';
import { checkDataDirectory, explainLock } from './data-directory';
import { openDynamoDb } from './dynamodb';
import { jsonResponder } from './json-protocol';
import { kmsEngine } from './kms';
import { type OutboundMessage, outboundEngine } from './outbound';
import { openS3 } from './s3';
import { secretsEngine } from './secrets';
import { startSqs } from './sqs';

export interface EngineOptions {
  /** Without one, everything lives in memory. Queues always do. */
  readonly dataDir?: string;
  /** A fauxqs that is already running. */
  readonly sqsUrl?: string;
  now(): number;
  onOutbound(message: OutboundMessage): void;
  onDiskFailure?(error: unknown): void;
}

export interface Engines {
  readonly endpoints: Endpoints;
  /** Resolves when no file holds what has been removed. Without a call, that takes a moment longer. */
  purge(): Promise<void>;
  close(): Promise<void>;
}

/** Starts stand-ins for the AWS services, each on a loopback port of its own. */
export async function startEngines({
  dataDir,
  sqsUrl,
  now,
  onOutbound,
  onDiskFailure,
}: EngineOptions): Promise<Engines> {
  const at = (name: string): string | undefined => dataDir && path.join(dataDir, name);
  const privateFolder = (name: string): string | undefined => {
    const folder = at(name);
    if (folder) mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  };

  if (dataDir) await checkDataDirectory(dataDir);
  // It may refuse its file, and anything that is open by then would keep the process alive.
  const secrets = secretsEngine(at('secrets.json'), now);
  const table = await openDynamoDb(privateFolder('tables'), now, onDiskFailure).catch((error: Error) => {
    throw explainLock(error, dataDir) ?? error;
  });
  const bucket = await openS3(privateFolder('bodies'), onDiskFailure);
  const servers = {
    dynamodb: await listenPrivately(jsonResponder(table.handle)),
    s3: await listenPrivately(bucket.respond),
    secrets: await listenPrivately(jsonResponder(secrets)),
    kms: await listenPrivately(jsonResponder(kmsEngine(secrets))),
    outbound: await listenPrivately(outboundEngine(onOutbound)),
    sqs: sqsUrl ? { url: sqsUrl, close: async () => undefined } : await startSqs(),
  };
  return {
    endpoints: Object.fromEntries(Object.entries(servers).map(([name, { url }]) => [name, url])) as Endpoints,
    purge: async () => void (await Promise.all([table.purge(), bucket.purge()])),
    async close() {
      await Promise.all(Object.values(servers).map((server) => server.close()));
      await Promise.all([table.close(), bucket.close()]);
    },
  };
}
