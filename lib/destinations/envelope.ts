import { PermanentError } from '../handler/permanent-error';
import type { Envelope } from '../handler/types';
import { loggable } from '../model/logged-error';
import type { Call } from './call';

/** What a destination is sent, in at most `maxBytes`: what its transform made, or else the envelope. */
export function bodyOf(call: Call, maxBytes: number = Infinity): string {
  if (call.transformed === undefined) return envelopeOf(call, maxBytes);
  const json = escaped(call.transformed);
  const bytes = Buffer.byteLength(json);
  if (bytes <= maxBytes) return json;
  throw loggable(
    new PermanentError(`the transform returned ${bytes} bytes, and this destination takes ${maxBytes}; return less`),
  );
}

/** The envelope as JSON of at most `maxBytes`. The payload gives way first, since a pointer can stand for it. */
function envelopeOf({ event, context, objectId, bodyLocation }: Call, maxBytes: number): string {
  const { source, id, type, tenant, origin, madeUp, occurredAt, receivedAt, query, path, parent } = event;
  const { payload, rawBody, object } = event;
  const whole: Envelope = {
    format: 1,
    idempotencyKey: context.idempotencyKey,
    attempt: context.attempt,
    ...{ source, id, type, tenant, origin, madeUp, occurredAt, receivedAt, query, path, parent, objectId, object },
    ...(payload === undefined ? { rawBodyBase64: rawBody.toString('base64') } : { payload }),
  };
  const pointed: Envelope = bodyLocation
    ? {
        ...whole,
        payload: undefined,
        rawBodyBase64: undefined,
        pointer: { ...bodyLocation, encoding: 'deflate-raw' },
        omitted: ['payload'],
      }
    : whole;
  for (const envelope of [whole, pointed]) {
    const text = serialise(envelope);
    if (Buffer.byteLength(text) <= maxBytes) return text;
  }
  return serialise({
    ...pointed,
    object: object && { ...object, state: undefined },
    omitted: [...(pointed.omitted ?? []), 'state'],
  });
}

// EventBridge refuses whole numbers past 64 bits.
function serialise(envelope: Envelope): string {
  const isTooLong = (value: unknown): boolean =>
    typeof value === 'number' && Math.abs(value) >= 2 ** 63 && Math.abs(value) < 1e21;
  return escaped(JSON.stringify(envelope, (_key, value) => (isTooLong(value) ? String(value) : value)));
}

/** SQS refuses U+FFFE and U+FFFF. */
function escaped(json: string): string {
  return json.replace(/[\ufffe\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}
