import { UserError } from '../../model/errors';
import type { EventContent, IncomingEvent, ObjectRef } from '../../model/event';
import { matchesAny } from '../../model/pattern';
import type { WebhookShape } from '../definition/api-definition';
import type { Kind } from '../definition/inspect-api';
import { type Fields, filled, filledTexts, Json, meetsAny, timeFields, valueOfField } from './fields';
import type { Session } from './session';

export type Read = (content: EventContent) => Promise<IncomingEvent[]>;

export interface ObjectEvent extends IncomingEvent {
  readonly object: ObjectRef;
}

/** The request that a webhook would have been. Its body is empty where the provider has not kept it. */
export function webhookOf(shape: WebhookShape = {}, fields: Fields): EventContent {
  const { body = '{item}', headers, sentHeaders, unless } = shape;
  const json = meetsAny(unless, fields) ? undefined : filled(body, fields);
  const text = json === undefined || json === 'null' ? '' : json.startsWith('"') ? JSON.parse(json) : json;
  const sent = Object.entries((sentHeaders && valueOfField(sentHeaders.from, fields)) ?? {}).filter(([name]) =>
    matchesAny(sentHeaders?.names ?? [], name.toLowerCase()),
  );
  const all = [...sent, ...Object.entries(filledTexts(headers, fields)), ['content-type', 'application/json']];
  return {
    headers: Object.fromEntries(all.map(([name, value]) => [name.toLowerCase(), String(value)])),
    body: Buffer.from(text),
  };
}

/** An object from the API, read as the webhook that would tell of its change. `nowMs` is the provider's time. */
export async function eventAbout(
  { setup }: Session,
  read: Read,
  [name, { type, webhook, partial }]: Kind,
  fields: Fields,
  nowMs: number,
): Promise<ObjectEvent> {
  const reshaped = setup.code.reshape?.(name, valueOfField('item', fields));
  const item = reshaped === undefined ? fields.item : new Json(JSON.stringify(reshaped), reshaped);
  const [event] = await read(webhookOf(webhook, { ...fields, item, type, now: timeFields(nowMs) }));
  if (!event?.object) {
    const place = `sources.${setup.source.name}`;
    throw new UserError(`no rule of ${place}.object finds an id and a version in a ${name} from the API`);
  }
  // These tell one webhook from another, and would only keep the real one out.
  const unmarked = { ...event, deliveryId: undefined, marks: undefined, fact: undefined, missing: [] };
  return { ...unmarked, object: event.object, madeUp: partial ? 'partial' : 'whole' };
}
