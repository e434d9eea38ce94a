import type { Inbox } from './inbox';

/** The words of a `send` that needs nothing more, for the first source. */
export function sampleCommand({ config }: Pick<Inbox, 'config'>): string {
  const [source] = Object.values(config.sources);
  return `send ${source?.name}${source?.tenantSecrets ? ' --tenant sample' : ''}`;
}
