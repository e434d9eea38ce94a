import path from 'node:path';
import * as find from 'empathic/find';
import { nearestConfigFile } from '../config/load';

export const DEFAULT_DATA_DIR = '.webhook-inbox';

/** The default data directory, as a path from the working directory: the nearest one, or a new one beside the config. */
export function findDataDir(): string {
  const config = nearestConfigFile();
  return path.relative('.', existingDataDir(config) ?? path.join(path.dirname(config ?? '.'), DEFAULT_DATA_DIR));
}

/** It may lie above the config, where `dev --config hooks/webhooks.config.ts` has made it. */
function existingDataDir(config: string | undefined): string | undefined {
  const last = config && path.dirname(find.file('package.json', { cwd: path.dirname(config) }) ?? config);
  const found = find.dir(DEFAULT_DATA_DIR, { last });
  // One that goes with another config holds another inbox.
  return found && (nearestConfigFile(path.dirname(found)) ?? config) === config ? found : undefined;
}
