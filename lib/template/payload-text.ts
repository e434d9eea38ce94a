import type { BodyFormat } from '../model/event';
import { parseForm, parsePayload } from './payload';

/** A payload as JSON, with its numbers as they were sent. Undefined for a body that has none. */
export function payloadText(body: Buffer, format: BodyFormat): string | undefined {
  if (format === 'json') return new TextDecoder().decode(body).trim();
  if (format === 'form-json') return String(parseForm(body).payload).trim();
  return format === 'bytes' ? undefined : JSON.stringify(parsePayload(body, format));
}
