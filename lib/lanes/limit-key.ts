import type { HeaderMap, ReceivedEvent } from '../model/event';
import type { Limits } from '../model/flow';
import { MARK_OF_LENGTH, MARK_VALUE_LENGTH, type Mark } from '../model/marks';
import { hash } from '../store/keys';
import { renderTemplate } from '../template/template';

/** What `limitBy` may read. */
export interface Keyed extends Pick<ReceivedEvent, 'source' | 'type' | 'tenant'> {
  readonly payload: unknown;
  readonly headers: HeaderMap;
}

/** A hash of the event's value. Events that lack the field share one key. */
export function readLimitKey(limitBy: string, { source, type, tenant, payload, headers }: Keyed): Mark {
  const named: Record<string, string | undefined> = { source, type, tenant };
  const value = renderTemplate(limitBy, { payload, headers, computed: (name) => named[name] }) ?? '';
  return { of: templateIdOf(limitBy), value: hash(value).slice(0, MARK_VALUE_LENGTH) };
}

/** Undefined if it takes the body to tell, as when `limitBy` has changed since the event came. */
export function storedLimitKey({ limitBy }: Limits, { limitKeys }: ReceivedEvent): string | undefined {
  return limitBy === undefined ? '' : limitKeys?.find(({ of }) => of === templateIdOf(limitBy))?.value;
}

function templateIdOf(limitBy: string): string {
  return hash(limitBy).slice(0, MARK_OF_LENGTH);
}
