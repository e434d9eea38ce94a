import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { App } from 'aws-cdk-lib';
import writeFileAtomic from 'write-file-atomic';
import { UserError } from '../model/errors';

const DEFAULT_CONFIG = './webhooks.config.ts';
/** Where the CDK keeps what an app must remember between runs. */
const MEMORY_FILE = 'cdk.context.json';

/**
 * The config file of the clone's app. One that only `-c config=FILE` names is remembered, and a run without the flag
 * stops. It cannot just use that file, since an app cannot tell whether it was deployed or only tried with `cdk diff`.
 */
export function chosenConfig(app: App, inbox: string): string {
  const standing = readJson<{ context?: { config?: string } }>('cdk.json').context?.config || DEFAULT_CONFIG;
  const chosen: string = app.node.tryGetContext('config') || standing;
  const isStanding = (file: string): boolean => path.resolve(file) === path.resolve(standing);
  const key = `webhook-inbox:config:${inbox}`;
  const { [key]: remembered, ...others } = readJson<Record<string, string>>(MEMORY_FILE);
  const remember = (file: string | undefined): void => {
    if (file !== remembered)
      writeFileAtomic.sync(MEMORY_FILE, `${JSON.stringify({ ...others, [key]: file }, null, 2)}\n`);
  };

  if (!isStanding(chosen)) {
    if (existsSync(chosen)) remember(chosen);
  } else if (remembered === undefined || isStanding(remembered)) {
    remember(undefined);
  } else {
    throw new UserError(
      `the inbox ${inbox} was last given -c config=${remembered}, and this run would replace its sources with those of ${standing}. Pass the flag again, or set "config" in the context of cdk.json. To change to ${standing}, run: npx cdk context --reset ${key}`,
    );
  }
  return chosen;
}

function readJson<Value extends object>(file: string): Partial<Value> {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
}
