import { parse as parseQuery } from 'node:querystring';
import { orElse } from '../model/errors';
import type { BodyFormat, HeaderMap } from '../model/event';
import { MAX_NESTING } from '../model/limits';
import { valueAt } from './fields';
import { isDeeperThan, quoteBigIntegers } from './json-text';
import { MULTIPART_TYPE, parseMultipart } from './multipart';
import { limitFormFields, limitJsonValues } from './value-limit';

export interface ParsedBody {
  readonly format: BodyFormat;
  readonly payload: unknown;
}

export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const JSON_TYPE = 'application/json';

const PLUS = 0x2b;
const SPACE = 0x20;

const BYTES: ParsedBody = { format: 'bytes', payload: undefined };

// It drops a byte order mark, which Buffer's own decoding keeps.
const utf8 = new TextDecoder();

/** As `JSON.parse`, but integers that a number cannot hold become strings. */
export function parseJson(text: string): unknown {
  return JSON.parse(/(?:^|[:,[])\s*-?\d{16}/.test(text) && /^\s*[[{\d-]/.test(text) ? quoteBigIntegers(text) : text);
}

/** A repeated field becomes a list. */
export function parseForm(body: Buffer): Record<string, string | string[] | undefined> {
  // The parser would join a string for each plus, at thirty times its size.
  const spaced = body.includes(PLUS) ? body.map((byte) => (byte === PLUS ? SPACE : byte)) : body;
  return { ...parseQuery(utf8.decode(spaced), '&', '=', { maxKeys: 0 }) };
}

/** For a body whose format `detectPayload` has found. */
export function parsePayload(body: Buffer, format: BodyFormat): unknown {
  switch (format) {
    case 'json':
      return parseJson(utf8.decode(body));
    case 'form':
      return parseForm(body);
    case 'multipart':
      return parseMultipart(body);
    case 'form-json':
      return parseJson(String(parseForm(body).payload));
    case 'bytes':
      return undefined;
  }
}

/** With one character for each byte, so that texts which are not UTF-8 stay different. */
export function parseBytewise(body: Buffer, format: BodyFormat): unknown {
  const text = body.toString('latin1');
  if (format === 'json') return tryJson(text.replace(/^\xef\xbb\xbf/, ''));
  if (format === 'multipart') return parseMultipart(body, 'latin1');
  const form = parseQuery(text, '&', '=', { maxKeys: 0, decodeURIComponent: unescape });
  return format === 'form-json' ? tryJson(String(form.payload)) : form;
}

/** JSON is taken as JSON whatever its content type says, since senders often label it wrongly. */
export function detectPayload(
  body: Buffer,
  headers: HeaderMap,
  readsMultipart = false,
  limitsValues = false,
): ParsedBody {
  const text = utf8.decode(body);
  if (isDeeperThan(MAX_NESTING, text)) return BYTES;
  if (limitsValues) limitJsonValues(text);
  const json = tryJson(text);
  if (json !== undefined) return { format: 'json', payload: json };
  const parts = readsMultipart && declares(MULTIPART_TYPE, headers) && parseMultipart(body);
  if (parts) return { format: 'multipart', payload: parts };
  if (!declaresForm(headers)) return BYTES;

  if (limitsValues) limitFormFields(body);
  const form = parseForm(body);
  const field = typeof form.payload === 'string' && Object.keys(form).length === 1 ? form.payload : undefined;
  if (field && isDeeperThan(MAX_NESTING, field)) return BYTES;
  if (field && limitsValues) limitJsonValues(field);
  const inner = field && tryJson(field);
  return typeof inner === 'object' && inner !== null
    ? { format: 'form-json', payload: inner }
    : { format: 'form', payload: form };
}

export function declaresForm(headers: HeaderMap): boolean {
  return declares(FORM_TYPE, headers);
}

function declares(type: string, headers: HeaderMap): boolean {
  return headers['content-type']?.toLowerCase().includes(type) ?? false;
}

export function stateOf(payload: unknown, statePath: string | undefined): unknown {
  return statePath === undefined ? payload : valueAt(payload, statePath);
}

function tryJson(text: string): unknown {
  return orElse(() => parseJson(text), undefined);
}
