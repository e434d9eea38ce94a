import { z } from 'zod';
import { REFRESHED_TYPE } from '../model/event';
import { isConnectionHeader, isSendable, secretsNamedIn } from '../model/headers';
import { listOf } from '../model/list';
import { matchesAny } from '../model/pattern';
import { HOUR_MS } from '../model/time-units';
import { isHeaderNamed } from '../providers/definition/inspect';
import type { Signature } from '../providers/definition/signature';
import { STANDARD_WEBHOOKS } from '../providers/definition/standard-webhooks';
import { text } from '../providers/definition/typed-values';
import { schemeOf } from '../providers/schemes';
import { splitField } from '../template/fields';
import { fieldsOf } from '../template/template';
import { suggestion } from './nearest';
import type { Destination, InboxConfig } from './resolved';
import { sourcesOf } from './sources-of';

/** Three days, as Stripe tries. */
export const PROVIDER_RETRY_MS: readonly number[] = [
  ...[60_000, 300_000, 1_800_000],
  ...[1, 2, 3, 6, 12, 12, 12, 12, 12].map((hours) => hours * HOUR_MS),
];

const headers = z.record(z.string(), text).transform((given, context) => {
  const named = Object.entries(given).map(([name, value]) => [name.trim().toLowerCase(), value] as const);
  for (const [index, [name, value]] of named.entries()) {
    const isRepeat = named.findIndex(([other]) => other === name) < index;
    const message = isRepeat ? 'is given twice; keep one' : headerProblem(name, value);
    if (message) context.addIssue({ code: 'custom', path: [name], message });
  }
  return Object.fromEntries(named);
});

/** The keys that only an `http` destination has, but for its secret. */
export const HTTP_FIELDS = {
  format: z.enum(['raw', 'envelope']).optional(),
  signAs: z.enum(['provider', 'standard-webhooks']).optional(),
  headers: headers.optional(),
  ordered: z.boolean().optional(),
};

type HttpInput = z.output<z.ZodObject<typeof HTTP_FIELDS>> & { readonly transform?: string };
type Report = (path: readonly (string | number)[], problem: string) => void;

export function httpTraitsOf(
  { format, signAs, ordered, transform }: HttpInput,
  report: Report,
): Pick<Destination, 'signsAsProvider' | 'isOrdered'> {
  const signsAsProvider = signAs === 'provider';
  if (format !== undefined && transform !== undefined)
    report(['format'], 'has no effect, since "transform" makes the body; leave it out');
  else if (format === 'envelope' && signsAsProvider)
    report(['format'], 'cannot be "envelope" with "signAs": "provider", which sends what the provider sent');
  // The envelope has the object's latest state, and so has a transform.
  const getsSnapshots = signsAsProvider || (format !== 'envelope' && transform === undefined);
  return { signsAsProvider: signsAsProvider || undefined, isOrdered: (ordered ?? getsSnapshots) || undefined };
}

/** Reports what does not fit the rest of the config. */
export function checkHttp(
  destination: Destination,
  { sources }: Pick<InboxConfig, 'sources'>,
  secretNames: readonly string[],
  report: Report,
): void {
  const { target, signsAsProvider, on } = destination;
  if (target.kind !== 'http') return;
  const senders = signsAsProvider ? sourcesOf(destination, sources) : [];
  for (const { name } of senders.filter(({ provider }) => schemeOf(provider).secret.isPublic)) {
    report(
      ['signAs'],
      `cannot be "provider" for ${name}, whose provider signs with a private key that only it has; leave ${name} out of "on", or leave "signAs" out and verify Standard Webhooks`,
    );
  }
  for (const { name } of senders.filter(({ tenantSecrets }) => tenantSecrets)) {
    report(
      ['signAs'],
      `cannot be "provider" for ${name}, which has tenantSecrets: with one secret for all, the route would believe what a tenant's payload says of its sender; leave ${name} out of "on", or leave "signAs" out and read the header inbox-tenant`,
    );
  }
  for (const [index, pattern] of on.entries()) {
    const type = pattern.slice(pattern.indexOf(':') + 1);
    if (signsAsProvider && type.startsWith('inbox.') && matchesAny([type], REFRESHED_TYPE))
      report(['on', index], `${REFRESHED_TYPE} is the inbox's own event, and never goes out in a provider's name`);
  }

  const signatures = signsAsProvider
    ? senders.flatMap(({ provider }) => provider.signature ?? [])
    : [STANDARD_WEBHOOKS];
  for (const [name, value] of Object.entries(target.headers ?? {})) {
    if (signatures.flatMap(headersOf).some((pattern) => isHeaderNamed(pattern, name)))
      report(['headers', name], 'is part of the signature, which the inbox makes; leave it out');
    for (const secret of secretsNamedIn(value).filter((one) => !secretNames.includes(one))) {
      const fix =
        secretNames.length > 0
          ? suggestion(secret, secretNames)
          : `add "secrets": { "${secret}": {} } beside "sources"`;
      report(['headers', name], `no secret is named "${secret}"; ${fix}`);
    }
  }
}

// The value may be a secret, so no message quotes it.
function headerProblem(name: string, value: string): string | undefined {
  if (!isSendable(name, '')) return 'cannot be the name of a header; use letters, digits and "-"';
  if (/^inbox[-_]/.test(name)) return 'is named as the inbox\'s own headers are; choose a name without "inbox-"';
  if (isConnectionHeader(name)) return 'belongs to the connection, and cannot be set';
  if (!isSendable(name, value)) return 'holds a line break or a character beyond Latin-1, which a header cannot carry';
  const fields = value.match(/[${]?\{\s*(?:secrets?|body|header|query|env)\.[^{}]*\}/gi) ?? [];
  const isMistyped = fields.some((field) => !/^\{\s*secret\.[^\s]+\s*\}$/.test(field));
  return isMistyped ? 'may fill in only a secret, as {secret.NAME}' : undefined;
}

function headersOf({ header, timestamp, content, signedHeaders }: Signature): string[] {
  const signed = fieldsOf(content).map(splitField);
  return [
    ...listOf(header),
    ...listOf(timestamp?.header),
    ...listOf(signedHeaders),
    ...signed.flatMap(([root, name]) => (root === 'header' && name.toLowerCase() !== 'content-type' ? name : [])),
  ];
}
