// A secret of several values: `name=value` pairs, JSON, or the bare values, parted by spaces, commas or lines.

import { randomBytes } from 'node:crypto';
import { orElse } from '../../model/errors';
import { listOf } from '../../model/list';
import { holds } from '../../template/template';
import type { SecretPart, Signature } from '../definition/signature';
import type { SecretParts } from './scheme';

type Declared = Readonly<Record<string, SecretPart>>;

const MAX_READINGS = 100;
const PEM = /-----BEGIN ([A-Z ]+)-----[^-]*-----END \1-----/;

/** Each way to read a secret: one for each value of a part that has many. There are none if it does not fit. */
export function readingsOf(signature: Signature, secret: string): SecretParts[] {
  if (!signature.secret) return secret.trim() ? [{ key: secret }] : [];
  const declared = declaredIn(signature);
  const values = valuesIn(declared, secret);
  if (!values) return [];
  let readings: SecretParts[] = [{}];
  for (const [name, given] of values) {
    if (readings.length * given.length > MAX_READINGS) return [];
    readings = readings.flatMap((others) => given.map((value) => ({ ...others, ...fitted(name, declared, value) })));
  }
  const isWhole = (parts: SecretParts): boolean => {
    const scope = {
      headers: {},
      payload: undefined,
      computed: (field: string) => parts[field.slice('secret.'.length)],
    };
    return Object.entries(declared).every(
      ([name, { optional }]) => parts[name] !== undefined || optional === true || (optional && holds(optional, scope)),
    );
  };
  return readings.every(isWhole) ? readings : [];
}

export function describeParts({ secret = {} }: Signature): string {
  const described = Object.entries(secret).map(([name, { example, choices, optional, many }]) => {
    const text = `${name}=${choices?.join('|') ?? example.replaceAll('*', '…')}${many ? ',…' : ''}`;
    return optional ? `[${text}]` : text;
  });
  return `of the form ${described.join(' ')}`;
}

/** Those that may not be left out, with made-up values. */
export function exampleParts({ secret = {} }: Signature): string {
  return Object.entries(secret)
    .filter(([, { optional }]) => optional !== true)
    .map(([name, { example }]) => `${name}=${example.replaceAll('*', () => randomBytes(16).toString('hex'))}`)
    .join(' ');
}

/** The secret's own parts, without any public key that stands in for the provider's. */
export function withoutPublicKey(signature: Signature, secret: string): string | undefined {
  if (readingsOf(signature, secret).length === 0) return undefined;
  return [...(valuesIn(declaredIn(signature), secret) ?? [])]
    .flatMap(([name, values]) => (name === 'publicKey' ? [] : `${name}=${values.join()}`))
    .join(' ');
}

/** A signing key for a provider that publishes its own is a private key in PEM, with the parts before or after it. */
export function splitPem(text: string): { pem?: string; rest: string } {
  return { pem: PEM.exec(text)?.[0], rest: text.replace(PEM, ' ').trim() };
}

function declaredIn({ secret, publicKey }: Signature): Declared {
  // It is longer than any id, so a mistyped id is not taken for one.
  const standIn = { pattern: '[A-Za-z\\d+/]{43,}=*', example: '*', optional: true };
  return { ...secret, ...(publicKey && { publicKey: standIn }) };
}

function valuesIn(declared: Declared, secret: string): Map<string, string[]> | undefined {
  const values = new Map<string, string[]>();
  for (const [label, value] of pairsIn(declared, secret)) {
    const takes = (name: string): boolean =>
      (label === undefined || plain(label) === plain(name)) &&
      (!values.has(name) || Boolean(declared[name]?.many)) &&
      fitted(name, declared, value) !== undefined;
    const name = Object.keys(declared).find(takes);
    if (name === undefined) return undefined;
    values.set(name, [...(values.get(name) ?? []), value]);
  }
  return values;
}

/** The named ones first, so that a bare value cannot take their place. */
function pairsIn(declared: Declared, secret: string): (readonly [label: string | undefined, value: string])[] {
  const bare = (text: string): string => text.replace(PEM, (pem) => pem.replace(/-----[A-Z ]+-----|\s/g, '')).trim();
  const json = /^\s*\{/.test(secret) ? orElse((): object => JSON.parse(secret), undefined) : undefined;
  if (json)
    return Object.entries(json).flatMap(([name, given]) =>
      listOf(given).map((one) => [name, bare(String(one))] as const),
    );

  const names = Object.keys(declared).map(plain);
  const words = bare(secret).replace(/ ?(?:=|:(?= )) +| =/g, (mark, at: number, text: string) =>
    names.includes(plain(/[\w-]*$/.exec(text.slice(Math.max(0, at - 40), at))?.[0] ?? '')) ? '=' : mark,
  );
  const pairs = (words.match(/[^\s,;]+/g) ?? []).map((word) => {
    // A name that is not known is still a name, and then fits nothing. Base64 has `=` only at its end.
    const [, label, value = word] = /^([\w-]+)=([^=].*)$/.exec(word) ?? [];
    return [label, value.replace(/^["'[]+|["'\]]+$/g, '')] as const;
  });
  return pairs.toSorted(([a], [b]) => Number(a === undefined) - Number(b === undefined));
}

/** The part and its named groups, if the value fits it. */
function fitted(name: string, declared: Declared, value: string): SecretParts | undefined {
  const { pattern = '.+', choices } = declared[name] as SecretPart;
  const choice = choices?.find((one) => one.toLowerCase() === value.toLowerCase());
  if (choices) return choice === undefined ? undefined : { [name]: choice };
  const match = new RegExp(`^(?:${pattern})$`).exec(value);
  return match ? { [name]: value, ...match.groups } : undefined;
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}
