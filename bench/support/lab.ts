import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { PutSecretValueCommand } from '@aws-sdk/client-secrets-manager';
import type { SQSBatchResponse } from 'aws-lambda';
import type { InboxConfigInput } from '../../lib/config';
import { resolveConfig } from '../../lib/config/resolve';
import { type Engines, startEngines } from '../../lib/local/engines/engines';
import { receiveOne } from '../../lib/local/event-source';
import { type Endpoints, LOCAL_CREDENTIALS, LOCAL_REGION, localRuntime } from '../../lib/local/local-runtime';
import { consumedQueues, ensureTable, provision } from '../../lib/local/provision';
import { secretName } from '../../lib/model/secret-names';
import type { Connection } from '../../lib/operations/connection';
import { type Inbox, openInbox } from '../../lib/operations/inbox';
import type { Aws } from '../../lib/runtime/aws';
import { RESOURCES_VARIABLE } from '../../lib/runtime/deployed';
import { Table } from '../../lib/store/table';
import { TenantAdmin } from '../../lib/store/tenant-admin';
import { TenantCipher } from '../../lib/store/tenant-cipher';
import { BENCH_DIR, bundleContender, type Synthesized, synthesize } from './bundles';
import { CONFIG } from './configs';
import { type Deployed, FunctionProcess } from './function-process';
import { Meter } from './meter';
import { SECRET } from './requests';

/** One contender's tables, queue and secrets, which no other shares. */
export interface Site {
  /** What the client sets tenants' secrets with. */
  tenantAdmin(endpoints?: Endpoints): TenantAdmin;
  deployed(bundle: string, endpoints?: Endpoints): Deployed;
  /** Does the part of Lambda's event source for one message. Resolves to the milliseconds that the invocation took. */
  processOne(processor: FunctionProcess): Promise<number>;
  /** The same until every lane's queue is empty. A message that fails comes again at once, until it is in the DLQ. */
  processAll(processor: FunctionProcess, clockOffsetMs?: number): Promise<Handled>;
  /** The inbox as the CLI has it. */
  inbox(endpoints: Endpoints): Inbox;
}

/** What Lambda has asked of SQS. Each receive is an invocation. */
export interface Handled {
  readonly receives: number;
  readonly deletes: number;
}

/** A secret that is older than the overlap of a rotation, as one usually is. */
const SECRET_AGE_MS = 30 * 86_400_000;

/** The local engines, in this process, and the bundles that run against them, each in its own. */
export class Lab {
  private readonly directory = mkdtempSync(path.join(tmpdir(), 'webhook-inbox-bench-'));
  private readonly aws: Aws;
  private readonly synthesized = new Map<InboxConfigInput, Synthesized>();
  private siteCount = 0;

  private constructor(
    private readonly engines: Engines,
    readonly meter: Meter,
  ) {
    this.aws = localRuntime(engines.endpoints, () => undefined).aws;
    process.once('exit', () => rmSync(this.directory, { recursive: true, force: true }));
  }

  static async open(): Promise<Lab> {
    const engines = await startEngines({ now: () => Date.now() - SECRET_AGE_MS, onOutbound: () => undefined });
    return new Lab(engines, await Meter.start(engines.endpoints));
  }

  newDirectory(): string {
    return mkdtempSync(path.join(this.directory, 'run-'));
  }

  ours(config: InboxConfigInput): Synthesized {
    const synthesized = this.synthesized.get(config) ?? synthesize(config, this.newDirectory());
    this.synthesized.set(config, synthesized);
    return synthesized;
  }

  contender(name: string): string {
    return bundleContender(name, this.directory);
  }

  async newSite(config = CONFIG, values: Readonly<Record<string, string>> = {}): Promise<Site> {
    const { aws } = this;
    const name = `site${++this.siteCount}`;
    const resolved = resolveConfig(config, BENCH_DIR);
    const resources = await provision(aws, resolved, name);
    for (const source of Object.keys(config.sources)) {
      const SecretId = secretName(name, 'signing', source);
      await aws.secrets.send(new PutSecretValueCommand({ SecretId, SecretString: SECRET }));
    }
    for (const [owner, SecretString] of Object.entries(values))
      await aws.secrets.send(new PutSecretValueCommand({ SecretId: secretName(name, 'value', owner), SecretString }));
    const tables = { IDEMPOTENCY_TABLE: `${name}-idempotency`, STATE_TABLE: `${name}-state` };
    for (const TableName of Object.values(tables)) {
      await ensureTable(aws, {
        TableName,
        KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
        AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
      });
    }
    const variables = {
      ...tables,
      [RESOURCES_VARIABLE]: JSON.stringify(resources),
      QUEUE_URL: resources.queueUrl,
      SECRET_ID: secretName(name, 'signing', 'stripe'),
    };
    return {
      tenantAdmin: (endpoints = this.engines.endpoints) => {
        const runtime = localRuntime(endpoints, () => undefined);
        return new TenantAdmin(new Table(runtime, resources.tableName), new TenantCipher(runtime, resources), runtime);
      },
      deployed: (bundle, endpoints = this.engines.endpoints) => ({
        bundle,
        environment: { ...lambdaEnvironment(endpoints), ...variables },
      }),
      async processOne(processor) {
        const message = await receiveOne(aws, resources.queueUrl, 0);
        if (!message) throw new Error('no message was queued');
        const startMs = performance.now();
        const { batchItemFailures } = await processor.invoke<SQSBatchResponse>(message.batch);
        const tookMs = performance.now() - startMs;
        if (batchItemFailures.length > 0) throw new Error(`the processor failed:\n${processor.log.slice(-2_000)}`);
        await message.delete();
        return tookMs;
      },
      async processAll(processor, clockOffsetMs) {
        const handled = { receives: 0, deletes: 0 };
        for (const url of consumedQueues(resolved, resources).keys()) {
          for (let message = await receiveOne(aws, url, 0); message; message = await receiveOne(aws, url, 0)) {
            const { batchItemFailures } = await processor.invoke<SQSBatchResponse>(message.batch, clockOffsetMs);
            const isDone = batchItemFailures.length === 0;
            await (isDone ? message.delete() : message.returnAfter(0));
            handled.receives++;
            handled.deletes += Number(isDone);
          }
        }
        return handled;
      },
      inbox: (endpoints) =>
        openInbox({ config: resolved, resources, runtime: localRuntime(endpoints, () => undefined) } as Connection),
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.meter.close(), this.engines.close()]);
  }
}

/** Starts the functions, and stops them when the work is done. */
export async function withFunctions<const List extends readonly Deployed[], Result>(
  list: List,
  work: (started: { [Position in keyof List]: FunctionProcess }) => Promise<Result>,
): Promise<Result> {
  const started = list.map((deployed) => new FunctionProcess(deployed));
  const result = await work(started as { [Position in keyof List]: FunctionProcess });
  await Promise.all(started.map((running) => running.stop()));
  return result;
}

function lambdaEnvironment(endpoints: Endpoints): Record<string, string> {
  return {
    AWS_LAMBDA_FUNCTION_NAME: 'bench',
    AWS_REGION: LOCAL_REGION,
    AWS_ACCESS_KEY_ID: LOCAL_CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: LOCAL_CREDENTIALS.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: endpoints.outbound,
    AWS_ENDPOINT_URL_DYNAMODB: endpoints.dynamodb,
    AWS_ENDPOINT_URL_KMS: endpoints.kms,
    AWS_ENDPOINT_URL_S3: endpoints.s3,
    AWS_ENDPOINT_URL_SECRETS_MANAGER: endpoints.secrets,
    AWS_ENDPOINT_URL_SQS: endpoints.sqs,
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
}
