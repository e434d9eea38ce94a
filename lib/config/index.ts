import type { InboxConfigInput } from './input';

export type { Filter } from '../model/filter';
export type { DestinationInput, InboxConfigInput, SourceInput } from './input';

/** Gives a config its types, and returns it unchanged. */
export function defineConfig(config: InboxConfigInput): InboxConfigInput {
  return config;
}
