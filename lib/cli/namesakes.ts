import { quote } from 'shell-quote';
import { ANY_NAMESAKE } from '../model/marks';
import { printable } from '../model/printable';
import { type EventFilter, spellingsOf } from '../operations/event-filter';
import type { Inbox } from '../operations/inbox';
import { note } from './output';

/** An id reaches only the first event that came with it, which may not be the one that the operator means. */
export async function warnOfNamesakes(
  { config, store, runtime }: Inbox,
  { source, tenant, id: typed }: EventFilter,
): Promise<void> {
  if (!typed) return;
  const sources = source === undefined ? Object.keys(config.sources) : [source];
  for (const [name, id] of sources.flatMap((name) => spellingsOf(typed, tenant).map((id) => [name, id] as const))) {
    if (!(await store.events.isShared(name, id))) continue;
    const others = printable(quote([id + ANY_NAMESAKE]));
    note(
      `warning: other events of ${name} came with this id too, and are left out. Find them with: ${runtime.hints.command(`events list --source ${name} --id ${others}`)}`,
    );
  }
}
