import { type IncomingEvent, REFRESHED_TYPE } from '../model/event';
import { JSON_TYPE } from '../template/payload';

/** The event in which the inbox itself gives an object's state: as a correction, from a backfill, or in a replay. */
export function stateEvent(
  identity: Omit<IncomingEvent, 'type' | 'format' | 'headers' | 'body' | 'payload' | 'missing'>,
  state: unknown,
  body: Buffer = Buffer.from(JSON.stringify(state)),
): IncomingEvent {
  const content = { format: 'json', headers: { 'content-type': JSON_TYPE }, body, payload: state } as const;
  return { ...identity, ...content, type: REFRESHED_TYPE, missing: [] };
}
