import { readFileSync } from 'node:fs';
import { UserError } from '../model/errors';
import type { Connection } from '../operations/connection';
import { type ControlAddress, controlFile, type Description } from './control-address';
import { followingRestarts } from './follow-restarts';
import { localRuntime } from './local-runtime';

export interface LocalConnection extends Connection {
  reconnect(): Promise<LocalConnection>;
}

/** Finds the inbox that is running in a data directory. */
export async function connectLocal(dataDir: string): Promise<LocalConnection> {
  let { url, description } = await findRunning(dataDir);
  let runtime = localRuntime(description.endpoints, () => undefined);
  const aws = followingRestarts(() => ({ aws: runtime.aws, sqsUrl: description.endpoints.sqs }), reconnect);

  async function reconnect(): Promise<LocalConnection> {
    const found = await findRunning(dataDir);
    if (found.url !== url) runtime = localRuntime(found.description.endpoints, () => undefined);
    ({ url, description } = found);
    return connection();
  }

  function connection(): LocalConnection {
    const { endpoints, databases, clockOffsetMs, ...described } = description;
    return {
      ...described,
      runtime: { ...runtime, aws, clock: { ...runtime.clock, now: () => Date.now() + clockOffsetMs } },
      endpoints: { dynamodb: endpoints.dynamodb, postgres: databases },
      checkTables: () => call(url, 'check-tables'),
      invokeReconciler: (task) => call(url, 'reconcile', task),
      readIngestLog: (query) => call(url, 'log', query),
      purgeRemoved: () => call(url, 'purge'),
      reconnect,
    };
  }

  return connection();
}

async function findRunning(dataDir: string): Promise<{ url: string; description: Description }> {
  try {
    const { pid, url }: ControlAddress = JSON.parse(readFileSync(controlFile(dataDir), 'utf8'));
    // A killed `dev` leaves its file behind, and its port may be another program's by now.
    process.kill(pid, 0);
    return { url, description: await call(url, 'describe') };
  } catch {
    throw new UserError(
      `no local inbox is running in ${dataDir}; start one with "webhook-inbox dev", or pass its --data-dir`,
      { code: 'unavailable' },
    );
  }
}

async function call<Result>(url: string, name: string, input: object = {}): Promise<Result> {
  const response = await fetch(`${url}/${name}`, { method: 'POST', body: JSON.stringify(input) });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Result;
}
