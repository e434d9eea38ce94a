// The built CLI without --local, on a rig that stands for a deployed inbox.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { MANIFEST_FORMAT, packConfig } from '../../lib/store/manifest';
import { BIN, cli } from './cli';
import { startEndpoint } from './endpoint';

/** Runs the CLI as on a terminal, and types each answer once the text that comes with it has been shown. */
export async function atTerminal(args, dialogue, { env = {}, cwd = undefined } = {}) {
  const child = spawn(process.execPath, ['-r', require.resolve('./as-terminal.js'), BIN, ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const steps = [...dialogue];
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
    if (!steps[0] || !stderr.includes(steps[0][0])) return;
    child.stdin.write(steps.shift()[1]);
    if (steps.length === 0) child.stdin.end();
  });
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** Parameter Store, Lambda and SNS are a small server. A test may replace `reconcile` and `subscriptions`. */
export async function asDeployed(rig) {
  const { name } = rig.resources;
  const parts = packConfig([JSON.stringify(rig.config)]);
  const manifest = {
    ...{ format: MANIFEST_FORMAT, resources: rig.resources, baseUrl: rig.url, configParts: parts.length },
    ...{ reconcilerName: 'reconciler', alarmTopicArn: 'arn:aws:sns:us-east-1:123456789012:alarms' },
  };
  const { url } = await startEndpoint(async (response, { url, headers, body }) => {
    if (url.endsWith('/invocations')) return response.end(JSON.stringify(await deployed.reconcile(JSON.parse(body))));
    if (!headers['x-amz-target']) return answerAsSns(response, deployed.subscriptions);
    const Parameters = JSON.parse(body).Path.endsWith('/inboxes')
      ? [{ Name: name, Value: JSON.stringify(manifest) }]
      : parts.map((Value, index) => ({ Name: `part-${index}`, Value }));
    response.end(JSON.stringify({ Parameters }));
  });
  const env = {
    AWS_ENDPOINT_URL: url,
    AWS_ENDPOINT_URL_DYNAMODB: rig.endpoints.dynamodb,
    AWS_ENDPOINT_URL_SECRETS_MANAGER: rig.endpoints.secrets,
  };
  const deployed = {
    env,
    reconcile: (task) => rig.reconcile(task),
    /** As SNS lists them, or undefined for a topic that may not be read. */
    subscriptions: [],
    run: (line, input?) => cli(line.split(' '), { env, input }),
    answer: (line, question, key) => atTerminal(line.split(' '), [[question, key]], { env }),
  };
  return deployed;
}

function answerAsSns(response, subscriptions) {
  if (!subscriptions) {
    const error = '<Error><Code>AuthorizationError</Code><Message>not authorized</Message></Error>';
    return response.writeHead(403).end(`<ErrorResponse>${error}</ErrorResponse>`);
  }
  const members = subscriptions.map((arn) => `<member><SubscriptionArn>${arn}</SubscriptionArn></member>`).join('');
  const result = `<ListSubscriptionsByTopicResult><Subscriptions>${members}</Subscriptions></ListSubscriptionsByTopicResult>`;
  response.end(`<ListSubscriptionsByTopicResponse>${result}</ListSubscriptionsByTopicResponse>`);
}
