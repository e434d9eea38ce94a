import { dirname, resolve } from 'node:path';
import { Annotations, Names, RemovalPolicy, Stack, Token } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { loadConfigSync } from '../config/load';
import { resolveConfig } from '../config/resolve';
import type { InboxConfig } from '../config/resolved';
import { processorTimeoutMs } from '../config/timeouts';
import { unknownTypeWarnings } from '../config/unknown-types';
import { UserError } from '../model/errors';
import { DEFAULT_WORKERS } from '../model/flow';
import { isLoopback } from '../model/loopback';
import { mergeBundling, warnOfUnseenBundling } from './bundling';
import { checkProviderModules } from './check-providers';
import { usableKeysOf } from './encryption';
import type { BundlingOptions, WebhookInboxProps } from './props';

/** The props that several parts share, checked and with their defaults. */
export interface Settings {
  readonly name: string;
  readonly config: InboxConfig;
  /** The directory that the user's modules are named relative to. */
  readonly baseDir: string;
  /** For the user's modules: config's options with the construct's over them. */
  readonly bundling: BundlingOptions;
  readonly processorTimeoutSeconds: number;
  /** What the main lane runs at once, as far as that is known at synth. The other lanes are sized by it. */
  readonly workers: number;
  readonly encryptionKey?: IKey;
  /** That key, and those that data may also lie under. */
  readonly usableKeys: readonly IKey[];
  readonly logRetention: RetentionDays;
  readonly removalPolicy: RemovalPolicy;
}

/** The longest queue name made from it must stay within SQS's 80 characters. */
const MAX_NAME_LENGTH = 48;

const namesInUse = new WeakMap<Construct, Map<string, string>>();

export function settingsOf(scope: Construct, props: WebhookInboxProps): Settings {
  const { config, baseDir } = readConfig(props);
  const bundling = mergeBundling(config.processor?.bundling, props.processor?.bundling, baseDir);
  warnOfUnseenBundling(scope, config, bundling);
  checkProviderModules(scope, config, bundling);
  for (const warning of unknownTypeWarnings(config).filter((text) => !Token.isUnresolved(text))) {
    Annotations.of(scope).addWarningV2('webhook-inbox:unknownType', warning);
  }
  warnOfLocalRoutes(scope, config);
  const timeout = props.processor?.timeout;
  if (timeout?.isUnresolved()) {
    throw new UserError(`${scope.node.path}: processor.timeout must be known at synth; give it as a plain Duration`);
  }
  const { maxConcurrency = DEFAULT_WORKERS } = props.processor ?? {};
  return {
    name: claimName(scope, props.name),
    config,
    baseDir,
    bundling,
    processorTimeoutSeconds: Math.ceil(processorTimeoutMs(config, timeout?.toMilliseconds()) / 1000),
    workers: Token.isUnresolved(maxConcurrency) ? DEFAULT_WORKERS : maxConcurrency,
    encryptionKey: props.encryptionKey,
    usableKeys: usableKeysOf(scope, props),
    logRetention: props.logRetention ?? RetentionDays.THREE_MONTHS,
    removalPolicy: props.removalPolicy ?? RemovalPolicy.RETAIN,
  };
}

/** No error, since a Lambda extension may listen there. */
function warnOfLocalRoutes(scope: Construct, { destinations }: InboxConfig): void {
  for (const { name, target } of Object.values(destinations)) {
    if (target.kind !== 'http' || !isLoopback(target.url)) continue;
    Annotations.of(scope).addWarningV2(
      'webhook-inbox:localRoute',
      `destinations.${name}.http: a deployed inbox cannot reach this machine; put your route's public URL there`,
    );
  }
}

function readConfig({ config, baseDir = '.' }: WebhookInboxProps): Pick<Settings, 'config' | 'baseDir'> {
  if (typeof config !== 'string') {
    const isToken = (value: unknown): boolean => Token.isUnresolved(value);
    return { config: resolveConfig(config, resolve(baseDir), { isToken }), baseDir: resolve(baseDir) };
  }
  const file = resolve(baseDir, config);
  return { config: loadConfigSync(file), baseDir: dirname(file) };
}

function claimName(scope: Construct, given: string | undefined): string {
  const name = given ?? Names.uniqueResourceName(scope, { maxLength: MAX_NAME_LENGTH, separator: '-' }).toLowerCase();
  // A dot or a slash would put one inbox's secrets under another's IAM wildcard.
  if (!/^[a-z0-9][a-z0-9-]*$/i.test(name) || name.length > MAX_NAME_LENGTH) {
    const shown = Token.isUnresolved(name) ? 'a token' : JSON.stringify(name);
    throw new UserError(
      `${scope.node.path}: name must be up to ${MAX_NAME_LENGTH} letters, digits and hyphens, known at synth, such as "prod"; it is ${shown}`,
    );
  }

  const stack = Stack.of(scope);
  // Stacks without a fixed account and region may yet be deployed to different ones.
  const isFixed = !Token.isUnresolved(stack.account) && !Token.isUnresolved(stack.region);
  const key = `${isFixed ? stack.environment : stack.node.path} ${name}`;
  const names = namesInUse.get(scope.node.root) ?? new Map<string, string>();
  const holder = names.get(key);
  if (holder !== undefined) {
    throw new UserError(
      `${scope.node.path}: ${holder} is also named "${name}" in this account and region; give each inbox its own name`,
    );
  }
  namesInUse.set(scope.node.root, names.set(key, scope.node.path));
  return name;
}
