// An AWS account on loopback, for the real `connectDeployed`: one front for every service, with a rig behind it.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { provision } from '../../lib/local/provision';
import { connectDeployed } from '../../lib/operations/connect-deployed';
import { openInbox } from '../../lib/operations/inbox';
import { MANIFEST_FORMAT, packConfig } from '../../lib/store/manifest';
import { startEndpoint } from '../support/endpoint';
import { serve } from './client';
import { LOG_GROUP, logGroupOf } from './log-group';

const original = { ...process.env };
const home = mkdtempSync(path.join(tmpdir(), 'account-'));
afterEach(() => {
  for (const name of Object.keys(process.env)) if (!(name in original)) delete process.env[name];
  Object.assign(process.env, original);
});
afterAll(() => rmSync(home, { recursive: true }));

const EXPIRED = 'The security token included in the request is expired';

export const refusal = (type, message, headers = {}) => ({
  status: 400,
  headers,
  body: JSON.stringify({ __type: type, message }),
});
const answer = (value) => ({ status: 200, body: JSON.stringify(value) });
const xml = (status, body) => ({ status, body, headers: { 'content-type': 'text/xml' } });

function expiredAt(service) {
  if (service === 'sns')
    return xml(
      403,
      `<ErrorResponse><Error><Code>ExpiredToken</Code><Message>${EXPIRED}</Message></Error></ErrorResponse>`,
    );
  if (service !== 'sqs') return refusal('com.amazon.coral.service#ExpiredTokenException', EXPIRED);
  return {
    ...refusal('com.amazonaws.sqs#ExpiredToken', EXPIRED, { 'x-amzn-query-error': 'ExpiredToken;Sender' }),
    status: 403,
  };
}

/** Points the SDK's own settings at the account. `keptIn` is where credentials lie: a file, a process or the environment. */
export async function startAccount(rig, { keptIn = 'file' } = {}) {
  const file = (name) => path.join(home, `${rig.resources.name}-${name}`);
  const parts = () => packConfig([JSON.stringify(rig.config)]);
  const engines = { dynamodb: rig.endpoints.dynamodb, sqs: rig.endpoints.sqs, secretsmanager: rig.endpoints.secrets };
  let validKey;

  const account = {
    log: logGroupOf(rig),
    manifest: {
      ...{ format: MANIFEST_FORMAT, resources: rig.resources, baseUrl: rig.url, configParts: parts().length },
      ...{ ingestLogGroupName: LOG_GROUP, alarmTopicArn: 'arn:aws:sns:us-east-1:123456789012:alarms' },
    },
    /** The calls that have no reply yet. */
    open: 0,
    /** Sees each `{ service, name, input }` first. It may delay it, or give the reply. */
    before: (_call) => undefined,
    /** By index, the snapshots that answer in the table's place. The entries of several are all listed. */
    behind: {},

    async snapshot() {
      const { tableName } = await provision(rig.aws, rig.config, randomUUID().slice(0, 8));
      const { Items } = await rig.aws.dynamodb.send(new ScanCommand({ TableName: rig.resources.tableName }));
      for (const Item of Items) await rig.aws.dynamodb.send(new PutItemCommand({ TableName: tableName, Item }));
      return tableName;
    },
    signIn() {
      validKey = `KEY${randomUUID().slice(0, 8)}`;
      if (keptIn === 'environment')
        return void Object.assign(process.env, { AWS_ACCESS_KEY_ID: validKey, AWS_SECRET_ACCESS_KEY: 'test' });
      if (keptIn === 'file')
        return writeFileSync(
          file('credentials'),
          `[default]\naws_access_key_id=${validKey}\naws_secret_access_key=test`,
        );
      const Expiration = new Date(Date.now() + 3_600_000);
      writeFileSync(file('credentials'), `[default]\ncredential_process=cat ${file('session')}`);
      writeFileSync(
        file('session'),
        JSON.stringify({ Version: 1, AccessKeyId: validKey, SecretAccessKey: 'test', Expiration }),
      );
    },
    expire() {
      validKey = undefined;
    },
    /** Makes the credential process fail. AWS still takes the keys that it gave. */
    endSession: () => rmSync(file('session')),
    /** Has `then` happen as the count-th call of this name comes. */
    at(name, count, then = account.expire) {
      let seen = 0;
      account.before = (call) => void (call.name === name && ++seen === count && then());
    },
    openConsole: async () => serve(openInbox(await connectDeployed()), ''),
  };

  async function forward(service, headers, input) {
    const kept = ['authorization', 'content-type', 'x-amz-date', 'x-amz-target'].map((name) => [name, headers[name]]);
    const response = await fetch(engines[service], { method: 'POST', headers: kept, body: JSON.stringify(input) });
    return { status: response.status, body: await response.text() };
  }

  async function replyTo({ service, name, input }, headers) {
    if (service === 'logs') return account.log.filter(input);
    if (service === 'sns')
      return xml(
        200,
        '<ListSubscriptionsByTopicResponse><ListSubscriptionsByTopicResult/></ListSubscriptionsByTopicResponse>',
      );
    if (service === 'ssm') {
      const Parameters = input.Path.endsWith('/inboxes')
        ? [{ Name: rig.resources.name, Value: JSON.stringify(account.manifest) }]
        : parts().map((Value, index) => ({ Name: `part-${index}`, Value }));
      return answer({ Parameters });
    }
    if (name === 'ReceiveMessage') return forward(service, headers, { ...input, WaitTimeSeconds: 0 });
    const snapshots = account.behind[input.IndexName];
    if (!snapshots) return forward(service, headers, input);
    const replies = await Promise.all(snapshots.map((TableName) => forward(service, headers, { ...input, TableName })));
    const pages = replies.map(({ body }) => JSON.parse(body));
    return answer({ ...pages[0], Items: pages.flatMap(({ Items }) => Items) });
  }

  const { url } = await startEndpoint(async (response, { headers, body }) => {
    const [, key, service] = /Credential=(\w+)\/\d+\/[\w-]+\/(\w+)/.exec(headers.authorization);
    const name = headers['x-amz-target']?.split('.')[1];
    const call = { service, name, input: name ? JSON.parse(body) : {} };
    account.open++;
    const given = account.before(call);
    const isValid = key === validKey;
    const reply = (await given) ?? (isValid ? await replyTo(call, headers) : expiredAt(service));
    account.open--;
    response.writeHead(reply.status, reply.headers).end(reply.body);
  });

  for (const name of ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY']) delete process.env[name];
  Object.assign(process.env, {
    AWS_ENDPOINT_URL: url,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: file('config'),
    AWS_SHARED_CREDENTIALS_FILE: file('credentials'),
  });
  account.signIn();
  return account;
}
