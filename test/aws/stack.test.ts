// The template, held against rules of AWS's that no local engine knows.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { CfnResource, Stack } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Alias, Key, KeySpec, KeyUsage } from 'aws-cdk-lib/aws-kms';
import { WebhookInbox } from '../../lib';
import { arnOf, deployed } from '../infra/deployed-template';
import { allows } from '../infra/iam';
import { newApp, synth } from '../infra/synth';

const config = {
  sources: {
    stripe: { provider: 'stripe' },
    github: { provider: 'github' },
    shops: { provider: 'woocommerce', tenantSecrets: true },
  },
};
const { template } = synth({ config, throttle: { rateLimit: 10, burstLimit: 10 } });
const stack = deployed(template);

describe('the throttle', () => {
  /** An HTTP API in one instant: the most specific route takes a request, and each route has a bucket of its own. */
  function apiOf(built) {
    const { DefaultRouteSettings, RouteSettings } = built.one('ApiGatewayV2::Stage');
    // They outlast their route, and the deploy that removes a source would leave every later one failing.
    expect(RouteSettings).toBeUndefined();
    const routes = built.all('ApiGatewayV2::Route').map(({ RouteKey }) => {
      const [method, pattern] = RouteKey.split(' ');
      const fixed = pattern.replace('{proxy+}', '');
      return { method, fixed, isGreedy: fixed !== pattern, left: DefaultRouteSettings.ThrottlingBurstLimit };
    });
    return (method, url) => {
      const [route] = routes
        .filter((one) => ['ANY', method].includes(one.method))
        .filter(({ fixed, isGreedy }) => (isGreedy ? url.startsWith(fixed) : url === fixed))
        .sort((a, b) => a.isGreedy - b.isGreedy || b.fixed.length - a.fixed.length);
      return !route ? 404 : route.left-- > 0 ? 200 : 429;
    };
  }

  const URLS = ['stripe', 'stripe/below', 'github', 'github/below', 'shops/one', 'nobody'].map(
    (end) => `/webhooks/${end}`,
  );

  test.each(URLS)('turns away junk to %s, and nothing else', (flooded) => {
    const call = apiOf(stack);
    for (const method of ['POST', 'GET', 'HEAD', 'OPTIONS'])
      for (let sent = 0; sent < 20; sent++) call(method, flooded);

    expect(URLS.filter((url) => call('POST', url) !== 200)).toEqual([flooded]);
  });

  test('holds for each of a hundred sources, and further ones share what is left', () => {
    const names = Array.from({ length: 102 }, (_, index) => `s${index}`);
    const sources = Object.fromEntries(names.map((name) => [name, { provider: 'github' }]));
    const call = apiOf(deployed(synth({ config: { sources }, throttle: { burstLimit: 1 } }).template));

    expect(names.filter((name) => call('POST', `/webhooks/${name}`) !== 200)).toEqual(['s101']);
  });

  test('takes no room that a crowded stack needs, and says which sources share a limit', () => {
    const sources = { first: { provider: 'github' }, second: { provider: 'github' }, third: { provider: 'github' } };
    const countOf = ({ template }) => Object.keys(template.Resources).length;
    const withoutRoutes = countOf(synth({ config: { sources } })) - 6;

    const crowded = synth((scope) => {
      for (let n = withoutRoutes; n < 449; n++) new CfnResource(scope, `Own${n}`, { type: 'AWS::SNS::Topic' });
      return { config: { sources } };
    });

    expect(countOf(crowded)).toBe(450);
    expect(JSON.stringify(crowded.messages)).toContain('second and the 1 after it share one throttle');
  });
});

describe('the access log', () => {
  const groupOf = (built) => {
    const { DestinationArn } = built.one('ApiGatewayV2::Stage').AccessLogSettings;
    return DestinationArn.split(':')[6];
  };

  test("takes no room in the account's log resource policy, and the released group stays as it was", () => {
    expect(groupOf(stack)).toMatch(/^\/aws\/vendedlogs\/webhook-inbox\/prod\/[\w-]+$/);
    expect(stack.one('Logs::LogGroup', 'InboxHttpAccessLogsA91C8876')).toEqual({
      id: 'InboxHttpAccessLogsA91C8876',
      DeletionPolicy: 'Retain',
      RetentionInDays: 90,
    });
  });

  test('has a new name whenever its route is made anew, so that a group which was kept blocks no deploy', () => {
    const { id } = stack.all('ApiGatewayV2::Route').find(({ RouteKey }) => RouteKey === 'ANY /webhooks/{proxy+}');

    expect(groupOf(deployed(template, { [id]: 'route1' }))).not.toBe(groupOf(deployed(template, { [id]: 'route2' })));
  });
});

describe('a customer key', () => {
  const keyIn = (region) => `arn:aws:kms:${region}:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab`;

  test.each([
    ['is an alias', (scope) => Alias.fromAliasName(scope, 'Key', 'alias/data')],
    ['is an alias', (scope) => new Key(scope, 'Key').addAlias('data')],
    ['is an alias', (scope) => Key.fromKeyArn(scope, 'Key', arnOf('kms', 'alias/data'))],
    ['is in eu-west-1', (scope) => Key.fromKeyArn(scope, 'Key', keyIn('eu-west-1'))],
    ['is disabled', (scope) => new Key(scope, 'Key', { enabled: false })],
    [
      'is a RSA_2048',
      (scope) => new Key(scope, 'Key', { keySpec: KeySpec.RSA_2048, keyUsage: KeyUsage.ENCRYPT_DECRYPT }),
    ],
  ])('is refused at synth if it %s', (problem, keyOf) => {
    const build = (propsOf) => {
      const scope = new Stack(newApp(), 'Test', { env: { account: '123456789012', region: 'us-east-1' } });
      return new WebhookInbox(scope, 'Inbox', { config, ...propsOf(scope) });
    };

    expect(() => build((scope) => ({ encryptionKey: keyOf(scope) }))).toThrow(`encryptionKey ${problem}`);
    expect(() => build((scope) => ({ extraEncryptionKeys: [keyOf(scope)] }))).toThrow(`extraEncryptionKeys ${problem}`);
    expect(() => build((scope) => ({ encryptionKey: Key.fromKeyArn(scope, 'Key', keyIn('us-east-1')) }))).not.toThrow();
  });

  /** A stack with both keys, of which the inbox is given some. */
  function deployWith({ current, extra = [] }: { current?: string; extra?: string[] }) {
    const props = (scope) => {
      const keys = { Old: new Key(scope, 'Old'), New: new Key(scope, 'New') };
      return { config, encryptionKey: keys[current], extraEncryptionKeys: extra.map((name) => keys[name]) };
    };
    const afterwards = (inbox, scope) =>
      inbox.grantReadBodies(new Role(scope, 'Consumer', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') }));
    return { current, stack: deployed(synth(props, { afterwards }).template, { Old: 'Old', New: 'New' }) };
  }

  async function lockedOut({ stack: built }, key): Promise<string[]> {
    const readers = {
      ...Object.fromEntries(['Ingest', 'Processor', 'Reconciler'].map((name) => [name, built.policiesOf(name)])),
      Operator: [built.one('IAM::ManagedPolicy', 'InboxOperator').PolicyDocument],
      Consumer: built.attached('IAM::Policy', 'Consumer'),
    };
    const found = [];
    for (const [name, policies] of Object.entries(readers))
      if (!(await allows(policies, { action: 'kms:Decrypt', resource: arnOf('kms', `key/${key}`), via: 's3' })))
        found.push(name);
    return JSON.stringify(built.one('KMS::Key', key).KeyPolicy).includes('logs.') ? found : [...found, 'Logs'];
  }

  /** CloudFormation changes policies and resources at different moments, and data stays under every key it has had. */
  async function lockoutsIn(steps): Promise<string[]> {
    const deploys = steps.map(deployWith);
    const found = new Set<string>();
    for (const [index, deploy] of deploys.entries()) {
      const inUse = new Set(deploys.slice(0, index + 2).flatMap(({ current }) => current ?? []));
      for (const key of inUse) for (const who of await lockedOut(deploy, key)) found.add(`${who} ${key}`);
    }
    return [...found];
  }

  test("can be set, changed and removed by the docs' steps, and nobody is locked out at any moment", async () => {
    const steps = [
      {},
      { extra: ['Old'] },
      { current: 'Old' },
      { current: 'Old', extra: ['New'] },
      { current: 'New', extra: ['Old'] },
      { extra: ['Old', 'New'] },
    ];

    expect(await lockoutsIn(steps)).toEqual([]);
    expect(await lockoutsIn([{ current: 'Old' }, { current: 'New' }])).toEqual(
      expect.arrayContaining(['Ingest New', 'Processor Old', 'Consumer Old', 'Logs Old']),
    );
  });
});

describe('docs/deploy.md', () => {
  const page = readFileSync(path.join(__dirname, '../../docs/deploy.md'), 'utf8');

  test('says of each function that may delete from the bucket that it does', async () => {
    const request = { action: 's3:DeleteObject', resource: 'arn:aws:s3:::bodies/events/any' };
    const built = deployed(template, { InboxBodies: 'bodies' });
    for (const name of ['Ingest', 'Processor', 'Reconciler']) {
      const [row] = new RegExp(`^\\| ${name} .*`, 'm').exec(page);
      expect([name, /deletes (large )?bodies/.test(row)]).toEqual([
        name,
        await allows(built.policiesOf(name), request),
      ]);
    }
  });

  test('says how to remove the bodies that outlive the stack', () => {
    const { DeletionPolicy, LifecycleConfiguration } = stack.one('S3::Bucket');
    const [section] = /^## What outlives the stack$.*?^## /ms.exec(page);

    expect([DeletionPolicy, LifecycleConfiguration]).toEqual(['Retain', undefined]);
    expect(section).toMatch(/Nothing expires/);
    expect(section).toContain('aws s3 rb s3://BUCKET --force');
  });
});
