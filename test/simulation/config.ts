import { resolveConfig } from '../../lib/config/resolve';
import type { InboxConfig } from '../../lib/config/resolved';
import { MIRROR_TABLE } from '../../virtual-aws/dynamodb';
import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { DELAY_SECONDS } from '../../virtual-aws/sqs';
import type { Fact } from './truth';

/** Those with one secret each. `shops` has one for each tenant. */
export const SOURCES = ['billing', 'feed', 'stripe'] as const;
export type SourceName = (typeof SOURCES)[number] | 'shops';

/** The tenants that are there from the start. */
export const SHOPS = ['shop-a', 'shop-b'] as const;
/** It is added later, and may be removed. */
export const NEW_SHOP = 'shop-c';
export type Shop = (typeof SHOPS)[number] | typeof NEW_SHOP;
/** Whoever has a signing secret. */
export type Signer = (typeof SOURCES)[number] | Shop;

export function isShop(signer: string): signer is Shop {
  return signer.startsWith('shop-');
}

/** Stripe's connected accounts, by their one customer. */
export const ACCOUNTS: Readonly<Record<string, string>> = {
  cus_1: 'acct_west',
  cus_2: 'acct_north',
  cus_3: 'acct_south',
};

export const OVERLAP_MS = 3 * MINUTE;
export const HANDLER_TIMEOUT_MS = 10 * SECOND;
export const ROUTE_URL = 'https://app.example.com/hooks';
export const ROUTE_SECRET = 'whsec_route';
export const CHAT_URL = 'https://chat.example.com/hook';
export const CHAT_SECRET = `whsec_${'A'.repeat(32)}`;
export const RETRY_MS = [10 * SECOND, MINUTE];

export interface Settings {
  readonly retentionMs: number;
  readonly reorders?: boolean;
  readonly refetch?: 'on-doubt' | 'always';
  readonly polls?: boolean;
  readonly filters?: boolean;
  /** `ledger` and `receipt` write to PostgreSQL in this way, and not through `transact`. */
  readonly postgres?: 'context.db' | 'context.mark';
  /** `route` is an app's own, and gets events in their provider's name. */
  readonly route?: boolean;
  /** The source `shops` bills as `billing` does, for each tenant. */
  readonly tenants?: boolean;
  readonly subjects?: boolean;
  /** `copy` mirrors every object into DynamoDB. */
  readonly mirror?: boolean;
  /** `chat` gets what a transform makes of a paid invoice, once for each invoice. */
  readonly transform?: boolean;
  /** The account's concurrency quota, if the reconciler is to fit the workers to it. */
  readonly quota?: number;
  /** Each release gives the first three destinations new names. */
  readonly renames?: boolean;
  /** For each release, by destination. The last holds for later releases too. */
  readonly limits?: readonly Readonly<Record<string, Limit | undefined>>[];
}

export interface Limit {
  readonly concurrency?: number;
  /** The rate, as the time from one start to the next. */
  readonly everyMs?: number;
  readonly isByTenant?: boolean;
}

export function limitOf({ limits = [] }: Settings, release: number, destination: string): Limit | undefined {
  return limits[Math.min(release, limits.length) - 1]?.[destination];
}

function limitInput({ concurrency, everyMs, isByTenant }: Limit = {}): object {
  return { concurrency, rateLimit: everyMs && `1/${everyMs}ms`, limitBy: isByTenant ? '{tenant}' : undefined };
}

/** By release. The simulation knows a destination by its first name. The later ones sort in other orders. */
const NAMES = [
  ['ledger', 'posting', 'books'],
  ['mailer', 'courier', 'sender'],
  ['receipt', 'voucher', 'docket'],
];

export function firstNameOf(name: string): string {
  return NAMES.find((names) => names.includes(name))?.[0] ?? name;
}

export function nameIn({ destinations }: InboxConfig, firstName: string): string {
  return Object.keys(destinations).find((name) => firstNameOf(name) === firstName) ?? firstName;
}

function renamed(destinations: Record<string, object>, release: number): Record<string, object> {
  return Object.fromEntries(
    Object.entries(destinations).map(([name, destination]) => {
      const names = NAMES.find(([first]) => first === name);
      return names ? [names[release - 1], { ...destination, renamedFrom: names[release - 2] }] : [name, destination];
    }),
  );
}

/** Release 2 adds `audit`. */
export function configOf(settings: Settings, release: number): InboxConfig {
  const { retentionMs, reorders, refetch, polls, filters, renames, tenants, subjects } = settings;
  const signature = {
    algorithm: 'hmac-sha256',
    header: 'x-signature',
    separator: ',',
    prefix: 'v1=',
    timestamp: { prefix: 't=' },
    content: '{timestamp}.{raw}',
  };
  const provider = {
    signature,
    eventId: '{body.id}',
    deliveryId: '{header.x-delivery}',
    type: '{body.type}',
    tenant: '{body.account}',
    distinct: '{body.line}',
    fact: '{body.occurrence}',
  };
  const wanted = filters && { filter: { 'body.wanted': true } };
  const loud = filters && { filter: { 'body.quiet': false } };
  const rotationOverlap = `${OVERLAP_MS / SECOND}s`;
  const destination = (name: string, ...on: string[]) => ({
    handler: `./${name}.ts`,
    on,
    timeout: `${HANDLER_TIMEOUT_MS / SECOND}s`,
    retry: RETRY_MS.map((ms) => `${ms / SECOND}s`),
    postgres: settings.postgres === 'context.db' && ['ledger', 'receipt'].includes(name) ? 'shop' : undefined,
    ...limitInput(limitOf(settings, release, name)),
  });
  const billing = {
    provider: { ...provider, object: { id: '{body.invoice}', version: '{body.version}', order: 'sequence' } },
    rotationOverlap,
    subject: subjects ? '{body.customer}' : undefined,
    ...wanted,
  };
  const ofShops = (type: string): string[] => (tenants ? [`shops:${type}`] : []);
  const input = {
    secrets: { shop: {} },
    sources: {
      billing: { ...billing, reorderWindow: reorders ? `${DELAY_SECONDS}s` : undefined },
      ...(tenants && { shops: { ...billing, tenantSecrets: true } }),
      feed: {
        provider: { ...provider, batch: 'events[]' },
        rotationOverlap,
        ...(filters && { events: ['usage.*', 'ping'] }),
      },
      stripe: {
        provider: 'stripe',
        rotationOverlap,
        refetch,
        subject: subjects ? '{body.data.object.id}' : undefined,
        reconcile: polls ? { every: '3m', accounts: Object.values(ACCOUNTS) } : undefined,
        ...wanted,
      },
    },
    destinations: {
      ledger: destination('ledger', 'billing:invoice.*', 'feed:usage.*', 'stripe:customer.*', ...ofShops('invoice.*')),
      mailer: { ...destination('mailer', 'billing:invoice.paid', 'stripe:*', ...ofShops('invoice.paid')), ...loud },
      receipt: {
        ...destination('receipt', 'billing:invoice.paid', ...ofShops('invoice.paid')),
        once: '{body.invoice}',
      },
      ...(settings.route && {
        route: {
          ...destination('route', 'billing:*', 'stripe:*'),
          handler: undefined,
          http: ROUTE_URL,
          signAs: 'provider',
        },
      }),
      ...(settings.mirror && {
        copy: {
          ...destination('copy', 'billing:*', 'stripe:*', ...ofShops('*')),
          handler: undefined,
          mirror: MIRROR_TABLE,
        },
      }),
      ...(settings.transform && {
        chat: {
          ...destination('chat', 'billing:invoice.paid'),
          ...{ handler: undefined, http: CHAT_URL, transform: './chat.ts', once: '{body.invoice}' },
        },
      }),
      ...(release > 1 && { audit: { ...destination('audit', 'billing:*'), ...loud } }),
    },
  };
  const named = renames ? { ...input, destinations: renamed(input.destinations, release) } : input;
  // Config refuses a retention shorter than Stripe's retries. Here it may be minutes, so that events expire mid-run.
  return { ...resolveConfig(named, '/handlers', { exists: () => true }), retentionMs };
}

/** The same filters once more, so that the checker does not have to take the inbox's word for them. */
export function isKept({ source, type, wanted, isGarbled }: Fact, { filters }: Settings): boolean {
  return Boolean(!filters || isGarbled || (source === 'feed' ? type !== 'noise' : wanted));
}

/** And the same routes. */
export function subscribersOf(
  { source, type, quiet, isGarbled }: Fact,
  { filters, route, mirror, transform }: Settings,
  release: number,
): string[] {
  if (filters && isGarbled) return [];
  const isHeard = !(filters && quiet);
  const subscribes = {
    audit: source === 'billing' && release > 1 && isHeard,
    chat: transform && source === 'billing' && type === 'invoice.paid',
    copy: mirror && source !== 'feed',
    ledger: /^(invoice|usage|customer)\./.test(type),
    mailer: (source === 'stripe' || type === 'invoice.paid') && isHeard,
    receipt: type === 'invoice.paid',
    route: route && (source === 'billing' || source === 'stripe'),
  };
  return Object.entries(subscribes).flatMap(([name, does]) => (does ? [name] : []));
}

export const GATEWAY_URL = 'https://inbox.example.com';
