import { posix } from 'node:path';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { paginateListSubscriptionsByTopic, SNSClient } from '@aws-sdk/client-sns';
import { paginateGetParametersByPath, SSMClient } from '@aws-sdk/client-ssm';
import { closest } from 'fastest-levenshtein';
import { CHECK_TABLES } from '../destinations/check-tables';
import { describeError, errorName, UserError } from '../model/errors';
import { createAws } from '../runtime/aws';
import { wakefulAgents } from '../runtime/connections';
import { deployedReader } from '../runtime/hints';
import { systemRuntime } from '../runtime/system';
import { INBOXES_PATH, MANIFEST_FORMAT, type Manifest, partsPath, unpackConfig } from '../store/manifest';
import type { AlarmTopic, ClientSettings, Connection } from './connection';
import { readDeployedLog } from './deployed-log';
import { isAuthFailure, SIGN_IN } from './explain-error';

export interface DeployedTarget {
  /** Needed where a region has several. */
  readonly inbox?: string;
  /** Without one, the SDK's own settings decide. */
  readonly region?: string;
}

const CALL_TIMEOUT_MS = 30_000;
/** Longer than the reconciler may run. */
const INVOKE_TIMEOUT_MS = 150_000;
/** `status` is useful without this answer, and must not wait long for it. */
const SUBSCRIPTIONS_TIMEOUT_MS = 5_000;

/** Finds an inbox by the manifest that its stack has published. */
export async function connectDeployed(target: DeployedTarget = {}): Promise<Connection> {
  const region = await regionOf(target);
  const ssm = new SSMClient(clientSettings(region));
  const manifest = chooseInbox(await readParameters(ssm, INBOXES_PATH, region), target.inbox?.trim(), region);
  const { resources } = manifest;
  const aws = createAws({ callTimeoutMs: CALL_TIMEOUT_MS, region });
  const runtime = systemRuntime(resources.name, aws, deployedReader(resources.name, region));

  return {
    config: unpackConfig(manifest, await readParameters(ssm, partsPath(resources.name), region)),
    resources,
    // Standard output is for a command's data.
    runtime: { ...runtime, log: () => undefined },
    baseUrl: manifest.baseUrl,
    isThrowaway: manifest.isThrowaway,
    isOutdated: manifest.format < MANIFEST_FORMAT,
    invokeReconciler: (task) => invoke('reconciler', manifest.reconcilerName, task, region),
    checkTables: () => invoke('processor', manifest.processorName ?? '', CHECK_TABLES, region),
    readIngestLog: (query) =>
      readDeployedLog(clientSettings(region), manifest.ingestLogGroupName, query, runtime.clock.now()),
    alarmTopic: alarmTopicAt(manifest.alarmTopicArn, region),
    awsSettings: clientSettings(region),
  };
}

function clientSettings(region: string, requestTimeout: number = CALL_TIMEOUT_MS): ClientSettings {
  const timeouts = { connectionTimeout: 5_000, requestTimeout, throwOnRequestTimeout: true };
  return { region, requestHandler: { ...wakefulAgents(), ...timeouts } };
}

async function regionOf({ region }: DeployedTarget): Promise<string> {
  const given = region?.trim().toLowerCase() || undefined;
  const chosen = given ?? (await new SSMClient().config.region().catch(() => undefined));
  if (chosen === undefined) {
    throw new UserError('no AWS region is set; pass --region or set AWS_REGION, or pass --local for the local inbox');
  }
  if (!/^[a-z]+(-[a-z]+)+-\d+$/.test(chosen)) {
    throw new UserError(`${JSON.stringify(chosen)} is not an AWS region; pass one such as --region us-east-1`);
  }
  return chosen;
}

/** By the last segment of their names. */
async function readParameters(client: SSMClient, Path: string, region: string): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  try {
    for await (const { Parameters = [] } of paginateGetParametersByPath({ client }, { Path })) {
      for (const { Name = '', Value = '' } of Parameters) found.set(posix.basename(Name), Value);
    }
  } catch (cause) {
    throw new UserError(whyUnreadable(cause, Path, region), {
      cause,
      code: isAuthFailure(cause) ? 'denied' : 'unavailable',
    });
  }
  return found;
}

function whyUnreadable(error: unknown, path: string, region: string): string {
  switch (errorName(error)) {
    case 'CredentialsProviderError':
    case 'TokenProviderError':
      return /expired/i.test(describeError(error))
        ? `your AWS credentials have expired; ${SIGN_IN}`
        : `no AWS credentials were found; ${SIGN_IN}, or pass --local for the local inbox`;
    case 'ExpiredToken':
    case 'ExpiredTokenException':
      return `your AWS credentials have expired; ${SIGN_IN}`;
    case 'UnrecognizedClientException':
    case 'InvalidSignatureException':
      return `AWS does not accept your credentials in ${region}; check the region and your clock, then ${SIGN_IN}`;
    case 'AccessDeniedException':
      return `your AWS identity may not read ${path} in ${region}; attach the policy in the stack's OperatorPolicyArn or ReadOnlyPolicyArn output, or give a program grantManageTenants or grantErase`;
    default:
      return `could not reach AWS in ${region} (${describeError(error)}); check --region and your network, or pass --local for the local inbox`;
  }
}

function chooseInbox(manifests: ReadonlyMap<string, string>, wanted: string | undefined, region: string): Manifest {
  const names = [...manifests.keys()].sort();
  if (names.length === 0) {
    throw new UserError(
      `no inbox is deployed in ${region} of this account; check --region and AWS_PROFILE, run cdk deploy, or pass --local for the local inbox`,
      { code: 'not-found' },
    );
  }
  if (wanted === undefined && names.length > 1) {
    throw new UserError(`${region} has several inboxes (${names.join(', ')}); choose one with --inbox NAME`);
  }
  const name = wanted ?? names[0] ?? '';
  const text = manifests.get(name);
  if (text === undefined) {
    throw new UserError(
      `no inbox is named ${JSON.stringify(name)} in ${region}, which has ${names.join(', ')}; try --inbox ${closest(name, names)}, or another --region`,
      { code: 'not-found' },
    );
  }
  const manifest: Manifest = JSON.parse(text);
  if (manifest.format > MANIFEST_FORMAT) {
    throw new UserError(`inbox ${name} was deployed by a newer webhook-inbox; upgrade this one to match`, {
      code: 'outdated',
    });
  }
  return manifest;
}

async function invoke<Result>(role: string, FunctionName: string, task: object, region: string): Promise<Result> {
  // A retry would start a second poll beside the first.
  const lambda = new LambdaClient({ ...clientSettings(region, INVOKE_TIMEOUT_MS), maxAttempts: 1 });
  const { FunctionError, Payload } = await lambda.send(
    new InvokeCommand({ FunctionName, Payload: JSON.stringify(task) }),
  );
  const reply = JSON.parse(Payload?.transformToString() || '{}');
  if (FunctionError) {
    throw new UserError(`the ${role} failed: ${reply.errorMessage ?? FunctionError}; see the log of ${FunctionName}`);
  }
  return reply;
}

function alarmTopicAt(arn: string, region: string): AlarmTopic {
  const client = new SNSClient({ ...clientSettings(region, SUBSCRIPTIONS_TIMEOUT_MS), maxAttempts: 2 });
  return {
    arn,
    async countSubscriptions() {
      const counts = { confirmed: 0, pending: 0 };
      for await (const { Subscriptions = [] } of paginateListSubscriptionsByTopic({ client }, { TopicArn: arn })) {
        // One that is pending or deleted has a word in place of its ARN.
        for (const { SubscriptionArn = '' } of Subscriptions) {
          if (SubscriptionArn.startsWith('arn:')) counts.confirmed++;
          else if (/^pending/i.test(SubscriptionArn)) counts.pending++;
        }
      }
      return counts;
    },
  };
}
