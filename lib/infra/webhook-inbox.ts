import { CfnOutput, RemovalPolicy, Stack } from 'aws-cdk-lib';
import type { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { Grant, type IGrantable, type IManagedPolicy } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { suggestion } from '../config/nearest';
import type { InboxConfig } from '../config/resolved';
import { UserError } from '../model/errors';
import type { Resources } from '../runtime/runtime';
import { EVENT_BODY_PREFIX } from '../store/schema';
import { Access } from './access';
import { alarmTopicOf, createAlarms } from './alarms';
import { erasing, grant, managingTenants } from './client-grants';
import { createDashboard } from './dashboard';
import { FrontDoor } from './front-door';
import { createFunctions } from './functions';
import { inboxMetric } from './inbox-metric';
import { letLogsUseKey } from './logs';
import { createOperatorPolicies } from './operator-policies';
import { withOperatorsBundling } from './operators-bundling';
import type { InboxMetricOptions, WebhookInboxProps } from './props';
import { publishManifest } from './publish-manifest';
import { createSecrets } from './secrets';
import { type Settings, settingsOf } from './settings';
import { Signals } from './signals';
import { createStorage, mainQueues, type Storage } from './storage';

/** A stack takes 200 outputs. `BaseUrl` stands for the sources beyond these. */
const MAX_URL_OUTPUTS = 100;

/**
 * Receives webhooks at `/webhooks/{source}`: verifies and stores each, then runs its destinations.
 *
 * @example
 * const inbox = new WebhookInbox(this, 'Inbox', { config: './webhooks.config.ts', name: 'prod' });
 * ledgerTable.grantReadWriteData(inbox.processor);
 */
export class WebhookInbox extends Construct {
  /** Runs your handlers. Grant it what they use. */
  readonly processor: LambdaFunction;
  /** Verifies and stores. It needs a grant only for the customer key of an existing signing secret. */
  readonly ingest: LambdaFunction;
  /** Sweeps and polls. It needs a grant only for your own poll module, or the customer key of an existing API key. */
  readonly reconciler: LambdaFunction;
  /** Holds events and objects. Its items are no API: read them through the CLI or the client. */
  readonly table: ITable;
  /** Holds large bodies. */
  readonly bucket: IBucket;
  /** The main lane's queue. */
  readonly queue: IQueue;
  readonly deadLetterQueue: IQueue;
  /** Every queue that the processor takes from: the main lane's first, and then the other lanes'. */
  readonly queues: readonly IQueue[];
  /** The topic that every alarm notifies. */
  readonly alarmTopic: ITopic;
  /** Allows every command of the CLI on this inbox. */
  readonly operatorPolicy: IManagedPolicy;
  /** Allows looking at status, events and objects. It can read payloads, and no secret. */
  readonly readOnlyPolicy: IManagedPolicy;

  private readonly sources: InboxConfig['sources'];
  private readonly baseUrl: string;
  private readonly access: Access;
  private readonly signals: Signals;

  constructor(scope: Construct, id: string, props: WebhookInboxProps) {
    super(scope, id);
    const settings = settingsOf(this, props);
    for (const key of settings.usableKeys) letLogsUseKey(this, key);

    const storage = createStorage(this, settings, props);
    createSecrets(this, settings);
    const frontDoor = new FrontDoor(this, 'Http', settings, props);
    const resources = resourcesOf(settings, storage, frontDoor);
    const access = new Access(Stack.of(this), settings, storage);
    const gatewayUrl = frontDoor.api.apiEndpoint;
    const functions = createFunctions(
      this,
      access,
      { ...resources, isTableGiven: storage.isTableGiven || undefined },
      gatewayUrl,
      props.processor,
    );

    this.alarmTopic = alarmTopicOf(this, settings, props);
    const signals = new Signals(settings, storage, functions, frontDoor.api);
    const alarms = createAlarms(this, signals, this.alarmTopic);
    if (props.dashboard ?? true) createDashboard(this, signals, alarms);

    const policies = createOperatorPolicies(this, access, functions, this.alarmTopic);
    const published = { ...settings, config: withOperatorsBundling(settings) };
    publishManifest(this, published, {
      resources: { ...resources, gatewayUrl, tenantKeyArn: storage.tenantKmsKey?.keyArn },
      baseUrl: frontDoor.baseUrl,
      reconcilerName: functions.reconciler.lambda.functionName,
      processorName: functions.processor.lambda.functionName,
      ingestLogGroupName: functions.ingest.logGroup.logGroupName,
      alarmTopicArn: this.alarmTopic.topicArn,
      isThrowaway: settings.removalPolicy === RemovalPolicy.DESTROY || undefined,
    });
    frontDoor.routeTo(functions.ingest.lambda);

    this.processor = functions.processor.lambda;
    this.ingest = functions.ingest.lambda;
    this.reconciler = functions.reconciler.lambda;
    this.operatorPolicy = policies.operatorPolicy;
    this.readOnlyPolicy = policies.readOnlyPolicy;
    this.sources = settings.config.sources;
    this.baseUrl = frontDoor.baseUrl;
    this.access = access;
    this.signals = signals;
    this.table = storage.table;
    this.bucket = storage.bucket;
    this.queue = storage.queue;
    this.deadLetterQueue = storage.deadLetterQueue;
    this.queues = [...mainQueues(storage), ...storage.lanes.map(({ queue }) => queue)];
    this.addOutputs();
  }

  /** The URL to give to a source's provider. Under `tenantSecrets`, each tenant's adds `/` and its name. */
  urlFor(source: string): string {
    const names = Object.keys(this.sources);
    if (!names.includes(source)) {
      throw new UserError(`${this.node.path}: no source is named "${source}"; ${suggestion(source, names)}`);
    }
    return this.sources[source]?.publicUrl ?? `${this.baseUrl}/webhooks/${source}`;
  }

  /** Lets a consumer of a queue, topic, bus or function destination fetch the body behind an envelope's `pointer`. */
  grantReadBodies(grantee: IGrantable): Grant {
    const { bucket } = this.access.storage;
    for (const key of this.access.settings.usableKeys) key.grantDecrypt(grantee);
    return Grant.addToPrincipalOrResource({
      grantee,
      actions: ['s3:GetObject'],
      resourceArns: [bucket.arnForObjects(`${EVENT_BODY_PREFIX}*`)],
      resource: bucket,
    });
  }

  /** Lets your app set, retire, list and remove tenants through the client. It can read no secret and no event. */
  grantManageTenants(grantee: IGrantable): Grant {
    if (!this.access.storage.tenantKmsKey)
      throw new UserError(`${this.node.path}: grantManageTenants needs a source with "tenantSecrets": true`);
    return grant(grantee, managingTenants(this.access));
  }

  /** Lets your code find, read, replay and erase events and objects through the client. It can read no secret. */
  grantErase(grantee: IGrantable): Grant {
    return grant(grantee, erasing(this.access));
  }

  /** Any of the inbox's metrics, over five minutes: a count's sum, a level's maximum, or a duration's 99th percentile. */
  metric(metricName: string, options?: InboxMetricOptions): Metric {
    return inboxMetric(this.signals, this.node.path, metricName, options);
  }

  /** New webhooks that were stored. It takes `source`. */
  metricAccepted(options?: InboxMetricOptions): Metric {
    return this.metric('Accepted', options);
  }

  /** Requests that were turned away. It takes `source`. */
  metricRefused(options?: InboxMetricOptions): Metric {
    return this.metric('Refused', options);
  }

  /** Webhooks that had come before. */
  metricDuplicates(options?: InboxMetricOptions): Metric {
    return this.metric('Duplicates', options);
  }

  /** Milliseconds from an event's receipt to a destination's success. It takes `destination`. */
  metricTimeToDone(options?: InboxMetricOptions): Metric {
    return this.metric('TimeToDone', options);
  }

  /** Milliseconds that an attempt took. It takes `destination`. */
  metricAttemptDuration(options?: InboxMetricOptions): Metric {
    return this.metric('AttemptDuration', options);
  }

  /** It takes `destination`. */
  metricAttemptsSucceeded(options?: InboxMetricOptions): Metric {
    return this.metric('AttemptsSucceeded', options);
  }

  /** It takes `destination`. */
  metricAttemptsFailed(options?: InboxMetricOptions): Metric {
    return this.metric('AttemptsFailed', options);
  }

  /** Runs that ran out of attempts, or failed permanently. It takes `destination`. */
  metricDeaths(options?: InboxMetricOptions): Metric {
    return this.metric('Deaths', options);
  }

  /** Events that are dead now. */
  metricDeadEvents(options?: InboxMetricOptions): Metric {
    return this.metric('DeadEvents', options);
  }

  /** Seconds for which the oldest due event has been ready to run. */
  metricOldestUnfinishedAge(options?: InboxMetricOptions): Metric {
    return this.metric('OldestUnfinishedAge', options);
  }

  private addOutputs(): void {
    const output = (id: string, description: string, value: string): CfnOutput =>
      new CfnOutput(this, id, { description, value });
    output('BaseUrl', 'What precedes /webhooks/{source}', this.baseUrl);
    for (const source of Object.keys(this.sources).slice(0, MAX_URL_OUTPUTS)) {
      const rest = this.sources[source]?.tenantSecrets ? ', before /TENANT' : '';
      output(`Url-${source}`, `The webhook URL of ${source}${rest}`, this.urlFor(source));
    }
    output('AlarmTopicArn', 'Subscribe to this topic to hear of alarms', this.alarmTopic.topicArn);
    output('OperatorPolicyArn', 'Allows every command of the CLI', this.operatorPolicy.managedPolicyArn);
    output('ReadOnlyPolicyArn', 'Allows looking at status, events and objects', this.readOnlyPolicy.managedPolicyArn);
  }
}

function resourcesOf({ name, workers }: Settings, storage: Storage, { publicBaseUrl }: FrontDoor): Resources {
  return {
    name,
    tableName: storage.table.tableName,
    bucketName: storage.bucket.bucketName,
    delayQueueUrls: Object.fromEntries([...storage.delayQueues].map(([seconds, { queueUrl }]) => [seconds, queueUrl])),
    // After the nested object, since Parameter Store refuses text with doubled braces.
    queueUrl: storage.queue.queueUrl,
    deadLetterQueueUrl: storage.deadLetterQueue.queueUrl,
    workers,
    publicBaseUrl,
  };
}
