import type { Mutation } from '../mutation';

export const SECRETS: readonly Mutation[] = [
  {
    name: 'only-one-earlier-secret',
    mistake: 'Accept only the secret before the current one',
    repair: 'Follow the labels back through the overlap.',
    edits: [{ file: 'lib/store/secrets.ts', replace: 'found.size <= MAX_EARLIER', by: 'found.size <= 1' }],
    breaks: ['rotation-loses-nothing'],
    stories: ['typo-then-secret'],
    test: {
      file: 'test/ingest/earlier-secrets.test.ts',
      name: 'after a typo and then the right secret, each earlier one counts to the end of its own overlap',
    },
  },
  {
    name: 'wrong-generation',
    mistake: 'Name the current secret, whichever one verified',
    repair: 'Name the one that did.',
    edits: [
      {
        file: 'lib/ingest/authenticate.ts',
        replace: 'reading.versions[verdict.secretIndex ?? -1]',
        by: 'reading.versions[0]',
      },
    ],
    breaks: ['generation-named'],
    stories: ['typo-then-secret'],
  },
  {
    name: 'secret-logged',
    mistake: 'Log the secrets that are tried',
    repair: 'Log only the reason for a refusal.',
    edits: [
      {
        file: 'lib/ingest/ingest.ts',
        replace: 'let verdict = await receiveDiscreetly(',
        by: "log({ level: 'info', message: 'verifying', detail: secrets.join() });\nlet verdict = await receiveDiscreetly(",
      },
    ],
    breaks: ['no-secret-leaks'],
    stories: ['forged-requests'],
  },
  {
    name: 'tenant-from-body',
    mistake: "Let a body name its event's tenant",
    repair: 'Let only the URL do so.',
    edits: [
      {
        file: 'lib/providers/read/read-events.ts',
        replace: 'content.tenant ?? readIdentity(provider.tenant, scope)',
        by: 'readIdentity(provider.tenant, scope) ?? content.tenant',
      },
    ],
    breaks: ['url-names-tenant'],
    stories: ['tenants-send-the-same'],
  },
  {
    name: 'one-keyring-entry',
    mistake: "Use whichever tenant's secrets are in memory",
    repair: 'Keep them by source and tenant.',
    edits: [
      { file: 'lib/ingest/tenant-keyring.ts', replace: 'this.known.get(key) ??', by: '[...this.known.values()][0] ??' },
    ],
    breaks: ['tenant-has-own-secret'],
    stories: ['tenants-send-the-same'],
  },
  {
    name: 'tenant-cached-for-long',
    mistake: "Keep a tenant's secrets in memory for an hour",
    repair: 'Read them again within a minute.',
    edits: [
      {
        file: 'lib/ingest/tenant-keyring.ts',
        replace: 'Math.min(lifetimes.secretCacheMs, MAX_CACHE_MS)',
        by: '65 * MAX_CACHE_MS',
      },
    ],
    breaks: ['removal-takes-hold'],
    stories: ['tenant-comes-and-goes'],
  },
  {
    name: 'unknown-tenant-remembered',
    mistake: 'Go on refusing a name that was unknown a moment ago',
    repair: 'Look it up again after half a second.',
    edits: [
      {
        file: 'lib/ingest/tenant-keyring.ts',
        replace: 'Math.min(lifetimes.secretRecheckMs, MAX_RECHECK_MS)',
        by: '100 * MAX_RECHECK_MS',
      },
    ],
    breaks: ['authentic-accepted'],
    stories: ['tenant-comes-and-goes'],
  },
  {
    name: 'tenant-overlap-for-ever',
    mistake: "Accept a tenant's previous secret for ever",
    repair: 'End its overlap.',
    edits: [{ file: 'lib/store/tenant-item.ts', replace: 'return replacedAtMs + overlapMs;', by: 'return Infinity;' }],
    breaks: ['overlap-ends'],
    stories: ['tenant-rotates'],
  },
  {
    name: 'ids-shared-by-tenants',
    mistake: 'Let all tenants share one space of ids',
    repair: 'Put the tenant in front of the id.',
    edits: [{ file: 'lib/providers/read/read-events.ts', replace: 'idUnder(content.tenant, id)', by: 'id' }],
    breaks: ['tenant-has-own-ids'],
    stories: ['tenants-send-the-same'],
  },
  {
    name: 'facts-shared-by-tenants',
    mistake: 'Let all tenants share one space of facts',
    repair: 'Make the tenant part of the fact.',
    edits: [{ file: 'lib/providers/read/read-events.ts', replace: 'marks, content.tenant)', by: 'marks)' }],
    breaks: ['copy-has-original'],
    stories: ['tenants-send-the-same'],
  },
  {
    name: 'once-keys-shared-by-tenants',
    mistake: 'Let all tenants share one space of `once` keys',
    repair: 'Make the tenant part of the key.',
    edits: [
      {
        file: 'lib/process/run-destination.ts',
        replace: 'event.source, event.tenant, businessKey',
        by: 'event.source, undefined, businessKey',
      },
    ],
    breaks: ['skip-has-owner'],
    stories: ['tenants-send-the-same'],
  },
];
