import { resolveConfig } from '../../lib/config/resolve';
import { processorTimeoutMs } from '../../lib/config/timeouts';
import { billing, DAY, HOUR, MINUTE } from '../support/billing';

const resolve = (input) => resolveConfig(input, '/app', { exists: (file) => !file.includes('missing') });
const withSource = (source) => ({ sources: { stripe: { provider: 'stripe', ...source } } });
const withDestination = (destination) => ({
  ...withSource({}),
  destinations: { app: { handler: './h.ts', ...destination } },
});

test('defaults are filled in, and paths are relative to the config', () => {
  const config = resolve(withDestination({}));

  expect(config.retentionMs).toBe(35 * DAY);
  expect(config.sources.stripe.rotationOverlapMs).toBe(DAY);
  expect(config.destinations.app).toEqual({
    name: 'app',
    target: { kind: 'handler', module: '/app/h.ts' },
    on: ['*'],
    retryMs: [MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR],
    timeoutMs: 30_000,
  });
});

test('what people type gives the same config as clean input', () => {
  const clean = withDestination({ on: ['stripe:*'], retry: ['90s'], startAt: '2027-01-31T08:00:00Z' });
  const typed = {
    sources: { stripe: { provider: ' Stripe\n' } },
    destinations: {
      app: { handler: '.\\h.ts ', on: 'stripe:* ', retry: [' 1.5 Minutes'], startAt: '2027-01-31 09:00 +01:00' },
    },
  };

  expect(resolve(typed)).toEqual(resolve(clean));
  expect(resolve(withDestination({ startAt: new Date(5_000) })).destinations.app.startAtMs).toBe(5_000);
});

test.each([
  [{ source: {} }, 'unknown key "source"; did you mean "sources"?'],
  [{ sources: {} }, 'sources: is empty'],
  [{ sources: { 'my hooks': { provider: 'stripe' } } }, 'sources.my hooks: cannot be a name'],
  [{ sources: { _probe: { provider: 'stripe' } } }, 'cannot be a name'],
  [{ sources: { stripe: 'stripe' } }, 'sources.stripe: must be an object, as { "provider": "stripe" }'],
  [withSource({ events: ['stripe:invoice.*'] }), /events\[0\]: .*leave out the source, as "invoice.\*"/],
  [withSource({ type: 'body.type' }), /type: .*in braces, as "{body.type}"/],
  [withSource({ tenant: 'header.x-shop' }), /tenant: .*in braces, as "{header.x-shop}"/],
  [withDestination({ handler: () => undefined }), /handler: must be the path of a file, as "\S+"$/],
  [{ sources: { stripe: {} } }, 'sources.stripe.provider: is required'],
  [withSource({ provider: 'strpe' }), 'sources.stripe.provider: unknown preset "strpe"; did you mean "stripe"?'],
  [withSource({ provider: './paypal.ts' }), '{ "module": "./paypal.ts" }'],
  [
    withSource({ rotationOverlpa: '1h' }),
    'sources.stripe: unknown key "rotationOverlpa"; did you mean "rotationOverlap"?',
  ],
  [withSource({ secret: 'whsec_1' }), 'run: webhook-inbox secrets set'],
  [withSource({ rotationOverlap: 3600 }), 'rotationOverlap: 3600 is not a duration'],
  [withSource({ reorderWindow: '30s' }), 'it must be from 5s to 10s'],
  [withSource({ filter: { livemode: true } }), 'filter.livemode: must name a field, as "body.livemode"'],
  [withSource({ filter: { 'body.amount': { gtee: 1 } } }), 'did you mean "gte"?'],
  [withSource({ allowIps: ['10.0.0.0/33'] }), 'allowIps[0]: must be an IP address'],
  [withSource({ refetch: 'sometimes' }), 'must be "on-doubt" or "always"'],
  [withSource({ reconcile: { baseUrl: 'http://api.example.com' } }), 'must use https'],
  [withSource({ reconcile: { hook: 'app/hook' } }), 'reconcile.hook: is only for the github preset'],
  [withSource({ provider: 'github', reconcile: {} }), 'needs a "hook"'],
  [withSource({ provider: 'slack', refetch: 'always' }), 'is built in for chargebee, easypost, github,'],
  [withSource({ provider: 'slack', reconcile: {} }), 'describe its "api", or give a "module"'],
  [withSource({ api: false, reconcile: {} }), 'describe its "api", or give a "module"'],
  [withSource({ provider: 'shopify', refetch: 'always' }), 'reconcile.baseUrl: is required'],
  [withSource({ provider: 'gitlab', reconcile: { endpoint: 3 } }), "must be a hook's path"],
  [withSource({ provider: 'woocommerce', reconcile: { endpoint: 3 } }), 'an endpoint for each type'],
  [withSource({ reconcile: { redeliver: true } }), 'redeliver: is built in for github,'],
  [
    withSource({ provider: { ...billing.provider, object: { id: '{body.id}', versoin: '{body.v}' } } }),
    'provider.object: unknown key "versoin"; did you mean "version"?',
  ],
  [{ ...withSource({}), retention: '1d' }, 'retention: must be at least 3d'],
  [{ ...withSource({ provider: 'slack', fact: false }), retention: '1h' }, 'or a late retry would run again'],
  [withDestination({ handler: './missing.ts' }), 'destinations.app.handler: there is no file /app/missing.ts'],
  [withDestination({ handler: undefined }), 'needs one of handler, http'],
  [withDestination({ http: 'https://example.com' }), 'has handler and http'],
  [withDestination({ handler: undefined, http: 'https://me:pw@example.com' }), 'must not hold credentials'],
  [withDestination({ handler: undefined, sns: 'orders' }), 'must be an ARN'],
  [withDestination({ format: 'envelope' }), 'is only for an http destination'],
  [withDestination({ on: ['strpe:*'] }), 'on[0]: unknown source "strpe"; did you mean "stripe"?'],
  [withDestination({ on: ['invoice.*'] }), 'a pattern is source:type, as "stripe:invoice.*"'],
  [withDestination({ on: ['stripe'] }), 'as "stripe:*"'],
  [withDestination({ on: ['stripe: invoice.paid'] }), 'as "stripe:invoice.paid"'],
  [
    { ...withDestination({ on: ['stripe:charge.failed'] }), ...withSource({ events: ['invoice.*'] }) },
    'left out by the source',
  ],
  [withDestination({ retry: ['500ms'] }), 'retry[0]: "500ms" is out of range'],
  [withDestination({ timeout: '20m' }), 'timeout: "20m" is out of range'],
  [withDestination({ once: 'invoice_id' }), 'once: must name a field'],
  [withDestination({ startAt: '01/02/2027' }), 'must be an ISO time with its zone'],
  [withDestination({ startAt: '2027-01-31T09:00' }), 'must be an ISO time with its zone'],
  [withDestination({ startAt: '2027-02-30' }), 'is not a real time'],
  [{ ...withSource({}), destinations: { stripe: { http: 'https://example.com' } } }, "has a source's name"],
])('%j is refused with its place and the fix', (input, message) => {
  expect(() => resolve(input)).toThrow(message);
});

test("a type may begin with its source's name where a provider could spell it so", () => {
  const sources = {
    jira: { ...billing, events: ['jira:issue_created'] },
    repo: { provider: 'bitbucket', events: ['repo:push'] },
    pay: { provider: 'stripe', type: 'pay:{body.type}', events: ['pay:invoice.paid'] },
  };

  expect(Object.keys(resolve({ sources }).sources)).toEqual(['jira', 'repo', 'pay']);
});

test('one error names every problem', () => {
  const input = {
    sources: { a: { provider: 'nope' }, b: { provider: 'github', events: [] } },
    destinations: { c: {} },
  };

  expect(() => resolve(input)).toThrow(/sources\.a\.provider: .*\n.*sources\.b\.events: .*\n.*destinations\.c: /);
});

test('a token passes wherever an ARN or a URL would', () => {
  const input = { ...withSource({ secretArn: 'TOKEN' }), destinations: { a: { sqs: 'TOKEN' }, b: { http: 'TOKEN' } } };

  expect(resolveConfig(input, '/', { isToken: (value) => value === 'TOKEN' }).destinations.b.target.url).toBe('TOKEN');
});

test("a destination's timeout must fit the processor's", () => {
  const config = resolve(withDestination({ timeout: '2m' }));

  expect(processorTimeoutMs(config)).toBe(150_000);
  expect(processorTimeoutMs(config, 125_000)).toBe(125_000);
  expect(() => processorTimeoutMs(config, 124_000)).toThrow('destinations.app.timeout (120 s) does not fit');
});
