import { z } from 'zod';
import { connectLocal } from '../local/connect-local';
import { DATA_DIR_VARIABLE } from '../local/control-address';
import { UserError } from '../model/errors';
import { connectDeployed, type DeployedTarget } from '../operations/connect-deployed';
import { type Inbox, openInbox } from '../operations/inbox';
import { keepFresh } from '../operations/keep-fresh';
import { text } from '../providers/definition/typed-values';
import { RESOURCES_VARIABLE } from '../runtime/deployed';
import { createClient } from './client';
import type { InboxClient } from './inbox-client';
import { toInboxError } from './inbox-error';
import { read } from './read-input';

export interface ConnectOptions {
  /**
   * The name of a deployed inbox.
   *
   * @default - in a handler, its own inbox; elsewhere, the region's only one
   */
  readonly inbox?: string;
  /** @default - that of the AWS SDK's own settings */
  readonly region?: string;
  /**
   * The data directory of a running `dev` or `startInbox`, in place of a deployed inbox.
   *
   * @default - the variable `WEBHOOK_INBOX_DATA_DIR`, which local mode sets for handlers, and which overrules `inbox`
   */
  readonly dataDir?: string;
}

const optionsSchema = z.strictObject({ inbox: text, region: text, dataDir: text }).partial();

/** Finds an inbox, with the AWS SDK's own credentials. Keep the client, and use it for many calls. */
export async function connect(options: ConnectOptions = {}): Promise<InboxClient> {
  try {
    const { dataDir, ...target } = read("connect's options", optionsSchema, options);
    if (dataDir !== undefined && target.inbox !== undefined)
      throw new UserError('inbox names a deployed inbox, and dataDir a local one; give one of them');
    const local = dataDir ?? process.env[DATA_DIR_VARIABLE];
    return createClient(await (local ? followLocal(local) : followDeployed(target)));
  } catch (error) {
    throw toInboxError(error);
  }
}

async function followLocal(dataDir: string): Promise<() => Promise<Inbox>> {
  const { reconnect } = await connectLocal(dataDir);
  return async () => openInbox(await reconnect());
}

async function followDeployed({ inbox = ownInbox(), region }: DeployedTarget): Promise<() => Promise<Inbox>> {
  let known = openInbox(await connectDeployed({ inbox, region }));
  const refresh = keepFresh(async () => {
    known = openInbox(await connectDeployed({ inbox: known.resources.name, region }));
  });
  return async () => {
    await refresh();
    return known;
  };
}

function ownInbox(): string | undefined {
  return JSON.parse(process.env[RESOURCES_VARIABLE] ?? '{}').name;
}
