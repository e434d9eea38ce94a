import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { localEnvironment } from '../../lib/local/local-runtime';
import { openInbox } from '../../lib/operations/inbox';
import { secretNamed } from '../../lib/operations/secrets';
import { PRESET_EVENT_TYPES } from '../../lib/providers/presets';
import { bundleFile, startBundle } from '../support/bundle';
import { until } from '../support/cli';
import { startRig } from '../support/rig';
import { arnOf, deployed } from './deployed-template';
import { FIXTURES, synth, temporaryDirectory } from './synth';

const NAMES = ['Ingest', 'Processor', 'Reconciler'];

const configWith = (queueArn) => ({
  sources: {
    stripe: { provider: 'stripe' },
    office: { provider: 'github', allowIps: ['198.51.100.0/24'] },
  },
  destinations: {
    broken: { handler: './broken.ts', on: ['stripe:*'], retry: [] },
    report: { handler: './report.ts' },
    orders: { sqs: queueArn, on: ['stripe:*'] },
  },
});

function bundle(baseDir, name) {
  const { template, directory } = synth(
    (scope) => ({
      baseDir,
      name,
      config: configWith(new Queue(scope, 'Orders', { queueName: 'orders' }).queueArn),
      processor: { environment: { STAGE: 'test' } },
    }),
    { bundles: true },
  );
  const stack = deployed(template);
  return Object.fromEntries(
    NAMES.map((name) => {
      const { Code, Environment } = stack.lambda(name);
      return [name, { key: Code.S3Key, file: bundleFile(directory, Code.S3Key), variables: Environment.Variables }];
    }),
  );
}

const project = temporaryDirectory();
cpSync(FIXTURES, project, { recursive: true });
const bundles = bundle(project, 'prod');
const textOf = (name) => {
  const directory = path.dirname(bundles[name].file);
  return readdirSync(directory)
    .map((file) => readFileSync(path.join(directory, file), 'utf8'))
    .join();
};

let rig;
beforeAll(async () => {
  rig = await startRig(configWith(arnOf('sqs', 'orders')), { baseDir: FIXTURES });
});

describe('loaded in plain Node', () => {
  let ingest;
  let processor;
  let reconciler;

  beforeAll(() => {
    [ingest, processor, reconciler] = NAMES.map((name) =>
      startBundle(bundles[name].file, {
        ...localEnvironment(rig.endpoints),
        AWS_ENDPOINT_URL_SQS: name === 'Processor' ? rig.endpoints.outbound : rig.endpoints.sqs,
        ...bundles[name].variables,
        WEBHOOK_INBOX_RESOURCES: JSON.stringify(rig.resources),
      }),
    );
  });

  async function processOne() {
    const message = await rig.receive();
    expect(await processor.invoke(message.batch)).toEqual({ batchItemFailures: [] });
    await message.delete();
  }

  test('they take a large event through, and a handler that fails at import fails alone', async () => {
    const filler = randomBytes(100_000).toString('hex');
    const request = await rig.sign('stripe', { body: { id: 'evt_1', type: 'invoice.paid', filler } });
    const forged = { ...request, body: Buffer.from('{"id":"evt_2"}') };
    for (const [sent, statusCode] of [
      [request, 200],
      [request, 200],
      [forged, 401],
    ]) {
      expect(await ingest.invoke(rig.gatewayEvent(sent))).toMatchObject({ statusCode });
    }
    await processOne();
    expect(await rig.receive()).toBeUndefined();

    const { runs } = await rig.store.events.get('stripe', 'evt_1');
    expect(runs).toMatchObject({
      broken: { status: 'dead' },
      report: { status: 'succeeded' },
      orders: { status: 'succeeded' },
    });
    expect(JSON.stringify(runs.broken)).toContain('DATABASE_URL is not set');
    expect(JSON.stringify(rig.outbound)).toContain('123456789012/orders');

    await reconciler.invoke({ task: 'sweep' });
    const entries = [ingest, processor, reconciler].flatMap(({ lines }) => lines.map((line) => JSON.parse(line)));
    expect(entries).toEqual(
      expect.arrayContaining([
        { handled: 'evt_1', bytes: request.body.length, stage: 'test', url: `file://${bundles.Processor.file}` },
        expect.objectContaining({
          message: 'accepted',
          source: 'stripe',
          eventId: 'evt_1',
          Accepted: 1,
          Inbox: rig.resources.name,
        }),
      ]),
    );
    const logged = JSON.stringify(entries);
    for (const hidden of [filler.slice(0, 32), rig.signingKeys.stripe, request.headers['stripe-signature']]) {
      expect(logged).not.toContain(hidden);
    }
    expect(await rig.store.control.lastHeartbeatMs()).toBeDefined();
    await (await rig.receive()).delete();
  });

  test('a failed import gives the same error the second time', async () => {
    await ingest.invoke(rig.gatewayEvent(await rig.sign('stripe', { body: { id: 'evt_3', type: 'invoice.paid' } })));
    await processOne();
    expect(JSON.stringify((await rig.store.events.get('stripe', 'evt_3')).runs.broken)).toContain(
      'DATABASE_URL is not set',
    );
  });

  test("ingest keeps a source's allow-list", async () => {
    const request = await rig.sign('office');
    expect(await ingest.invoke(rig.gatewayEvent(request, { sourceIp: '192.0.2.1' }))).toMatchObject({
      statusCode: 403,
    });
    expect(await ingest.invoke(rig.gatewayEvent(request, { sourceIp: '198.51.100.7' }))).toMatchObject({
      statusCode: 200,
    });
  });
});

test.each(NAMES)('the %s bundle holds no CDK, local engine, schema library or path of this checkout', (name) => {
  const found = ['jsii', 'dynalite', 'fauxqs', 'leveldb', 'ZodError', 'esbuild', path.resolve(__dirname, '../..')];
  expect(found.filter((text) => textOf(name).toLowerCase().includes(text.toLowerCase()))).toEqual([]);
});

test('no bundle holds the lists of event types', () => {
  const types = ['invoice.overpaid', 'branch_protection_rule.edited', 'adjustment.created'];
  expect(Object.values(PRESET_EVENT_TYPES).flat()).toEqual(expect.arrayContaining(types));
  expect(NAMES.filter((name) => types.some((type) => textOf(name).includes(type)))).toEqual([]);
});

describe('a provider module whose eventId has no braces', () => {
  const baseDir = temporaryDirectory();
  const provider = "export default { verify: () => ({ ok: true }), eventId: 'body.id' };";
  const configOf = (module) => ({ sources: { acme: { provider: { module } } } });

  test('fails the synth, though it leaves a timer running', () => {
    writeFileSync(path.join(baseDir, 'acme.js'), `setInterval(() => console.log('tick'), 1000);\n${provider}`);
    expect(() => synth({ baseDir, config: configOf('./acme.js') })).toThrow(
      /sources\.acme\.provider: .*acme\.js: eventId: "body.id" names no field/,
    );
  });

  test("is refused by ingest, where it loads only with Lambda's credentials; and synth warns of an unknown type", async () => {
    const guard = "if (!process.env.AWS_ACCESS_KEY_ID) throw new Error('no credentials');";
    writeFileSync(path.join(baseDir, 'guarded.js'), `${guard}\n${provider}`);
    const stripe = { provider: 'stripe', events: ['invoice.payed'] };
    const config = { sources: { ...configOf('./guarded.js').sources, stripe } };
    const { template, directory, messages } = synth({ baseDir, config }, { bundles: true });
    expect(messages.map(({ level, entry }) => `${level} ${entry.data}`)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^info .*only ingest will check it.*no credentials/),
        expect.stringMatching(/^warning .*"invoice.payed" .*"invoice.paid"/),
      ]),
    );

    const { Code, Environment } = deployed(template).lambda('Ingest');
    const ingest = startBundle(bundleFile(directory, Code.S3Key), {
      ...localEnvironment(rig.endpoints),
      ...Environment.Variables,
      WEBHOOK_INBOX_RESOURCES: JSON.stringify(rig.resources),
    });
    const request = { url: `${rig.url}/webhooks/acme`, headers: {}, body: Buffer.from('{"id":"1"}') };
    expect(await ingest.invoke(rig.gatewayEvent(request))).toMatchObject({ statusCode: 503 });
    expect(await until(() => ingest.lines[0])).toMatch(/guarded\.js: eventId: .*names no field/);
  });
});

test("only the processor's bundle holds handlers", () => {
  expect(NAMES.filter((name) => textOf(name).includes('DATABASE_URL'))).toEqual(['Processor']);
});

describe('what a function loads at its start', () => {
  /** S3's client, the credential chain, and the clients of SNS and EventBridge. */
  const MARKS = ['AmazonS3', 'sso_start_url', 'AmazonSimpleNotificationService', 'AWSEvents'];
  const marksIn = (file) => MARKS.filter((mark) => readFileSync(file, 'utf8').includes(mark));

  test.each(NAMES)('in %s has no client that nothing asks for', (name) => {
    expect(marksIn(bundles[name].file)).toEqual([]);
  });

  test('has the clients that a handler or a destination uses', () => {
    const baseDir = temporaryDirectory();
    const client = JSON.stringify(require.resolve('@aws-sdk/client-s3'));
    writeFileSync(path.join(baseDir, 'own.ts'), `import { S3 } from ${client};\nexport default () => new S3();`);
    const destinations = { own: { handler: './own.ts' }, topic: { sns: arnOf('sns', 'topic') } };
    const config = { sources: { stripe: { provider: 'stripe' } }, destinations };
    const { template, directory } = synth({ baseDir, config }, { bundles: true });

    expect(marksIn(bundleFile(directory, deployed(template).lambda('Processor').Code.S3Key))).toEqual(
      MARKS.slice(0, 3),
    );
  });
});

/** KMS's name on the wire, and an option of lru-cache. */
const TENANT_MARKS = ['TrentService', 'noDisposeOnSet'];
const tenantMarksIn = (text) => TENANT_MARKS.filter((mark) => text.includes(mark));

test("only an ingest with tenantSecrets holds KMS's client and the cache of tenants, and it verifies with them", async () => {
  const config = { sources: { woo: { provider: 'woocommerce', tenantSecrets: true } } };
  const shops = await startRig(config);
  const { template, directory } = synth({ config }, { bundles: true });
  const { Code, Environment } = deployed(template).lambda('Ingest');
  const file = bundleFile(directory, Code.S3Key);

  expect(tenantMarksIn(readFileSync(file, 'utf8'))).toEqual(TENANT_MARKS);
  for (const name of ['Ingest', 'Processor', 'Reconciler']) expect(tenantMarksIn(textOf(name))).toEqual([]);

  for (const tenant of ['a', 'b'])
    await secretNamed(openInbox(shops.connection), 'woo', { tenant }).set(`of-${tenant}`);
  const ingest = startBundle(file, {
    ...localEnvironment(shops.endpoints),
    AWS_ENDPOINT_URL_KMS: shops.endpoints.kms,
    ...Environment.Variables,
    WEBHOOK_INBOX_RESOURCES: JSON.stringify(shops.resources),
  });
  const statusAt = async (tenant) => {
    const request = await shops.sign('woo', { secret: 'of-a', url: `${shops.url}/webhooks/woo/${tenant}` });
    return (await ingest.invoke(shops.gatewayEvent(request))).statusCode;
  };
  expect([await statusAt('a'), await statusAt('b'), await statusAt('c')]).toEqual([200, 401, 401]);
});

test('the bundles differ from each other, and are the same from another directory and for another stage', () => {
  const elsewhere = path.join(temporaryDirectory(), 'deeper', 'project');
  cpSync(FIXTURES, elsewhere, { recursive: true });
  const keys = (built) => NAMES.map((name) => built[name].key);
  expect(new Set(keys(bundles)).size).toBe(3);
  expect(keys(bundle(elsewhere, 'staging'))).toEqual(keys(bundles));
});

describe('a handler that needs bundling options', () => {
  const baseDir = temporaryDirectory();
  writeFileSync(path.join(baseDir, 'query.sql'), 'select 42');
  writeFileSync(
    path.join(baseDir, 'native.ts'),
    `import db from 'native-driver';\nimport query from './query.sql';\nexport default () => db(query, RELEASE);`,
  );
  const config = { sources: { stripe: { provider: 'stripe' } }, destinations: { native: { handler: './native.ts' } } };

  test('is named, with its line, without them', () => {
    expect(() => synth({ baseDir, config }, { bundles: true })).toThrow(/native.ts:\d:\d+: .*set processor.bundling/);
  });

  test('is bundled with them', () => {
    const bundling = {
      externalModules: ['native-driver'],
      loader: { '.sql': 'text' },
      define: { RELEASE: '"v7"' },
      afterBundling: (outputDir) => writeFileSync(path.join(outputDir, 'ca.pem'), ''),
    };
    const { template, directory } = synth({ baseDir, config, processor: { bundling } }, { bundles: true });
    const file = bundleFile(directory, deployed(template).lambda('Processor').Code.S3Key);
    const text = readFileSync(file, 'utf8');
    expect(['require("native-driver")', 'select 42', '"v7"'].filter((part) => !text.includes(part))).toEqual([]);
    expect(existsSync(path.join(path.dirname(file), 'ca.pem'))).toBe(true);
  });
});
