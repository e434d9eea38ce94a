// Deploys the real app to moto with the CDK CLI, and stands in for the parts of AWS that moto lacks.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { listen } from '../../lib/local/http-server';

export const ROOT = path.resolve(__dirname, '../..');
export const STACK = 'WebhookInbox-prod';

export async function startMoto() {
  const probe = await listen(async () => undefined);
  const { port } = new URL(probe.url);
  await probe.close();

  const server = spawn(path.join(ROOT, '.moto/bin/moto_server'), ['-H', '127.0.0.1', '-p', port], {
    env: { ...process.env, MOTO_PORT: port },
    stdio: 'ignore',
  });
  let failure: Error | undefined;
  server.on('error', (cause) => (failure = new Error('moto is not installed; run: npm run test:deploy', { cause })));
  server.on('exit', (code) => (failure = new Error(`moto exited with ${code}`)));
  while (!(await fetch(`${probe.url}/moto-api/`).catch(() => undefined))) {
    if (failure) throw failure;
    await setTimeout(200);
  }
  return { url: probe.url, stop: () => server.kill('SIGKILL') && once(server, 'exit') };
}

/** `apiUrl` takes the place of the HTTP API's address. Resolves to the stack's outputs and its template. */
export async function deploy(motoUrl: string, assemblyDir: string, config: string, apiUrl: string) {
  // moto recognises its own S3 in a template's URL only by this name.
  const env = {
    ...process.env,
    AWS_ENDPOINT_URL: motoUrl.replace('127.0.0.1', 'localhost'),
    CDK_S3_FORCE_PATH_STYLE: '1',
  };
  // The app remembers `-c config` in the folder that it runs in, which must not be the repository.
  const cwd = path.dirname(assemblyDir);
  const app = `"${path.join(ROOT, 'node_modules/.bin/tsx')}" "${path.join(ROOT, 'bin/app.ts')}"`;
  writeFileSync(path.join(cwd, 'cdk.json'), JSON.stringify({ ...require('../../cdk.json'), app }));
  const cdk = (...args) =>
    promisify(execFile)(path.join(ROOT, 'node_modules/.bin/cdk'), [...args, '--no-notices'], { cwd, env });

  await cdk('synth', '--quiet', '--output', assemblyDir, '-c', `config=${config}`);
  const templateFile = path.join(assemblyDir, `${STACK}.template.json`);
  const template = withinMoto(readFileSync(templateFile, 'utf8'), apiUrl);
  writeFileSync(templateFile, JSON.stringify(template));

  const outputsFile = path.join(assemblyDir, 'outputs.json');
  await cdk('bootstrap', 'aws://123456789012/us-east-1', '--app', assemblyDir);
  // moto gives a stack no outputs if it was made through a change set.
  await cdk(
    'deploy',
    '--app',
    assemblyDir,
    '--method',
    'direct',
    '--require-approval',
    'never',
    '--outputs-file',
    outputsFile,
  );

  // moto's CloudFormation passes over secrets, though its Secrets Manager has real stages.
  const secrets = new SecretsManagerClient({ endpoint: motoUrl });
  for (const { Type, Properties } of Object.values<any>(template.Resources)) {
    if (Type === 'AWS::SecretsManager::Secret') await secrets.send(new CreateSecretCommand(Properties));
  }
  return { template, outputs: JSON.parse(readFileSync(outputsFile, 'utf8'))[STACK] };
}

/** moto would run an event source's function in Docker, and cannot name the API or the alarms, which it skips. */
function withinMoto(text: string, apiUrl: string) {
  return JSON.parse(text, (_, value) => {
    if (['AWS::Lambda::EventSourceMapping', 'AWS::CloudWatch::Dashboard'].includes(value?.Type)) return undefined;
    return value?.['Fn::GetAtt']?.[1] === 'ApiEndpoint' ? apiUrl : value;
  });
}
