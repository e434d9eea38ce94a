// The built CLI, on what a released stack has published in Parameter Store.
import { CreateTableCommand } from '@aws-sdk/client-dynamodb';
import { PutSecretValueCommand } from '@aws-sdk/client-secrets-manager';
import { inboxTable } from '../../lib/local/provision';
import { connectDeployed } from '../../lib/operations/connect-deployed';
import { openInbox } from '../../lib/operations/inbox';
import { planReset } from '../../lib/operations/objects';
import { deployed } from '../infra/deployed-template';
import { invoice, signBilling, startBilling } from '../support/billing';
import { cli, makeProject } from '../support/cli';
import { startEndpoint } from '../support/endpoint';
import { describeRecorded } from './recorded';
import { SECRET } from './rigs';

// The CDK is slow to load, and only recording needs it.
const { templateOf } = process.env.WRITE_FIXTURES ? require('./stacks') : {};

async function serve(parameters) {
  const { url } = await startEndpoint((response, { body }) => {
    const under = Object.entries(parameters).filter(([name]) => name.startsWith(`${JSON.parse(body).Path}/`));
    response.end(JSON.stringify({ Parameters: under.map(([Name, Value]) => ({ Name, Value })) }));
  });
  return url;
}

async function read({ parameters, secretId }) {
  process.env.AWS_ENDPOINT_URL_SSM = await serve(parameters);
  const { config, resources, baseUrl } = await connectDeployed();
  const { aws, endpoints } = await startBilling({}, { secrets: false });
  await aws.dynamodb.send(new CreateTableCommand(inboxTable(resources.tableName)));
  await aws.secrets.send(new PutSecretValueCommand({ SecretId: secretId, SecretString: SECRET }));
  const env = { AWS_ENDPOINT_URL_DYNAMODB: endpoints.dynamodb, AWS_ENDPOINT_URL_SECRETS_MANAGER: endpoints.secrets };
  const { headers, body } = signBilling(SECRET, invoice('a'));
  const { dir } = makeProject({ 'request.json': { headers, body: body.toString() } });
  const json = async (...args) => {
    const { code, stdout, stderr } = await cli([...args, '--json'], { cwd: dir, env });
    if (code !== 0) throw new Error(stdout + stderr);
    return JSON.parse(stdout);
  };

  const [status, verified] = await Promise.all([json('status'), json('verify', 'billing', '--file', 'request.json')]);
  return { config, resources, baseUrl, status, verified };
}

async function record() {
  const stacks = [];
  for (const stack of ['platform']) {
    const { parameters, all } = deployed(templateOf(stack));
    // The inbox's own secret for billing, or else the ARN that stands for a token.
    const own = all('SecretsManager::Secret').find(({ Name }) => Name?.endsWith('/billing'));
    const secretId = own?.Name ?? Object.values(parameters).find((value) => value.includes(':secret:'));
    stacks.push({ stack, parameters, secretId, seen: await read({ parameters, secretId }) });
  }
  return stacks;
}

describeRecorded('manifest', { record, last: 2 }, (stacks) => {
  test.each(stacks)('the $stack stack is found, with its config and its secrets', async ({ seen, ...published }) => {
    expect(await read(published)).toMatchObject(seen);
  });
});

test('no object is reset in a stack of format 1, whose functions could not read it', async () => {
  process.env.AWS_ENDPOINT_URL_SSM = await serve(require('./recorded/manifest-1.json')[0].parameters);
  await expect(planReset(openInbox(await connectDeployed()), 'billing', 'inv-1')).rejects.toThrow(
    'deploy this one first',
  );
});
