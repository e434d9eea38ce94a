import { REFRESHED_TYPE } from '../model/event';
import { Masking } from '../providers/masking';
import type { StoredEvent } from '../store/event-item';
import type { Masked } from '../template/mask';
import type { Inbox } from './inbox';

export function maskingOf({ config }: Pick<Inbox, 'config'>, source: string): Masking {
  return new Masking(Object.hasOwn(config.sources, source) ? config.sources[source]?.provider : undefined);
}

export function maskedBody(inbox: Inbox, event: StoredEvent, body: Buffer): Masked<Buffer | undefined> {
  const masking = maskingOf(inbox, event.source);
  const isCorrection = event.type === REFRESHED_TYPE && event.origin === 'reconcile';
  return isCorrection ? masking.stateBody(body) : masking.body(body, event.format);
}
