import type { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { ICertificate } from 'aws-cdk-lib/aws-certificatemanager';
import type { MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { ILayerVersion, Tracing } from 'aws-cdk-lib/aws-lambda';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IHostedZone } from 'aws-cdk-lib/aws-route53';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { InboxConfigInput } from '../config';

export interface WebhookInboxProps {
  /** The path of a `webhooks.config.ts` or `.json`, or the config itself, which may then hold CDK tokens. */
  readonly config: string | InboxConfigInput;

  /**
   * Where relative paths start: that of the config file, or those in a config object.
   *
   * @default - the working directory
   */
  readonly baseDir?: string;

  /**
   * Tells this inbox from others in its account and region: up to 48 letters, digits and hyphens.
   * Its secrets are `webhook-inbox/{name}/{source}`, so a new name means new, empty secrets.
   *
   * @default - made from the stack's name and the construct's path
   */
  readonly name?: string;

  /**
   * Settings of the function that runs your handlers.
   *
   * @default - see each setting
   */
  readonly processor?: ProcessorOptions;

  /**
   * An existing table, as one that a restore has made. If an inbox has used it under another name, every destination
   * starts out paused. `webhook-inbox doctor` says what it lacks.
   *
   * @default - the stack's own
   */
  readonly table?: ITable;

  /**
   * An existing bucket for large bodies. No other inbox may use it, since each deletes the bodies that it does not know.
   *
   * @default - the stack's own
   */
  readonly bucket?: IBucket;

  /**
   * Whether to make a CloudWatch dashboard. The alarms and metrics do not depend on it.
   *
   * @default true
   */
  readonly dashboard?: boolean;

  /**
   * The topic that every alarm notifies, when it rings and when it clears. Its policy must let CloudWatch publish.
   *
   * @default - a new topic
   */
  readonly alarmTopic?: ITopic;

  /**
   * An address to subscribe to the alarm topic. AWS sends it a link to confirm.
   * Another address replaces it. A deploy without one leaves it subscribed.
   *
   * @default - no subscription is added
   */
  readonly alarmEmail?: string;

  /**
   * A custom domain. It also becomes the URL that signatures are checked against, for providers that sign it.
   *
   * @default - the API's own execute-api address
   */
  readonly domain?: DomainOptions;

  /**
   * Encrypts the table, bucket, queues, secrets, logs, function environments and the new alarm topic.
   * It must be the key itself, and no alias. To set, change or remove it on a live inbox, see `extraEncryptionKeys`.
   *
   * @default - keys that AWS manages
   */
  readonly encryptionKey?: IKey;

  /**
   * Keys that the inbox may use, but puts nothing under. Deploy a key here before it becomes `encryptionKey`, and keep
   * it here afterwards, since what was stored under it stays so.
   *
   * @default - none
   */
  readonly extraEncryptionKeys?: readonly IKey[];

  /**
   * How long function and access logs are kept.
   *
   * @default RetentionDays.THREE_MONTHS
   */
  readonly logRetention?: RetentionDays;

  /**
   * The requests a second for each source, and the burst, above which the API answers 429.
   *
   * @default { rateLimit: 1000, burstLimit: 1000 }
   */
  readonly throttle?: { readonly rateLimit?: number; readonly burstLimit?: number };

  /**
   * What becomes of the table, bucket, secrets and logs when they leave the stack.
   * A bucket that holds bodies must be emptied before it can be destroyed.
   *
   * @default RemovalPolicy.RETAIN
   */
  readonly removalPolicy?: RemovalPolicy.RETAIN | RemovalPolicy.DESTROY;
}

export interface InboxMetricOptions extends MetricOptions {
  /**
   * For a metric that is published by source.
   *
   * @default - all sources together
   */
  readonly source?: string;

  /**
   * For a metric that is published by destination.
   *
   * @default - all destinations together
   */
  readonly destination?: string;
}

export interface DomainOptions {
  /** As `hooks.example.com`. */
  readonly name: string;

  /** A certificate for that name, in the stack's region. */
  readonly certificate: ICertificate;

  /**
   * The zone in which to create the DNS record.
   *
   * @default - none is created; point a CNAME at the `DomainTarget` output
   */
  readonly hostedZone?: IHostedZone;
}

export interface ProcessorOptions {
  /**
   * Runs handlers in this VPC. Its subnets need a route to DynamoDB, S3, SQS and Secrets Manager.
   *
   * @default - no VPC
   */
  readonly vpc?: IVpc;

  /** @default - the VPC's private subnets */
  readonly vpcSubnets?: SubnetSelection;

  /** @default - a new group that allows all outbound traffic */
  readonly securityGroups?: ISecurityGroup[];

  /**
   * Variables for your handlers. The reconciler gets them too if it runs a module of yours, and ingest never does.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * The limit of one invocation. Every destination's own timeout must fit in it.
   *
   * @default - worked out from the destinations' timeouts
   */
  readonly timeout?: Duration;

  /**
   * In MB.
   *
   * @default 1024
   */
  readonly memorySize?: number;

  /**
   * The most invocations that the main lane runs at once, from 2 to 1,000. A destination that hangs gets a quarter
   * as many in the side lane, and one with a limit has workers of its own. It reserves nothing.
   * Where the account's concurrency quota would leave ingest no room, the inbox runs fewer.
   *
   * @default 20
   */
  readonly maxConcurrency?: number;

  /**
   * Has Lambda trace the processor's invocations with X-Ray. `true` is `Tracing.ACTIVE`.
   *
   * @default false
   */
  readonly tracing?: Tracing | boolean;

  /**
   * The reconciler gets them too if it runs a module of yours, and so does ingest if there are also `externalModules`.
   *
   * @default - none
   */
  readonly layers?: ILayerVersion[];

  /**
   * Merged over config's `processor.bundling`. Local mode sees only that, so keep all but `afterBundling` there.
   *
   * @default - config's
   */
  readonly bundling?: BundlingOptions;
}

/** How esbuild bundles your modules. */
export interface BundlingOptions {
  /**
   * Packages to leave out, because a layer or `afterBundling` provides them.
   *
   * @default - everything is bundled, the AWS SDK included
   */
  readonly externalModules?: readonly string[];

  /**
   * esbuild loaders by file extension, as `{ '.sql': 'text' }`.
   *
   * @default - esbuild's own
   */
  readonly loader?: Readonly<Record<string, string>>;

  /**
   * Global names to replace with JavaScript expressions.
   *
   * @default - none
   */
  readonly define?: Readonly<Record<string, string>>;

  /**
   * The fields of a package.json to try. Put `main` first if a package breaks as an ES module.
   *
   * @default ['module', 'main']
   */
  readonly mainFields?: readonly string[];

  /** @default true */
  readonly minify?: boolean;

  /** @internal Always set for your modules, since they and their libraries may read a class's name. */
  readonly keepNames?: boolean;

  /**
   * Ships a source map and has Node use it for stack traces, at the price of slower cold starts.
   *
   * @default false
   */
  readonly sourceMap?: boolean;

  /** @default - the tsconfig.json nearest to each file */
  readonly tsconfig?: string;

  /**
   * Adds files such as native modules or certificates. It is called with the directory of the processor's bundle, and
   * of each other that holds a module of yours.
   *
   * @default - nothing is added
   */
  readonly afterBundling?: (outputDir: string) => void;
}
