import { join } from 'node:path';
import { AssetHashType, BundlingOutput, DockerImage, type Duration, Stack, Validations } from 'aws-cdk-lib';
import {
  Architecture,
  type CfnFunction,
  Code,
  Function as LambdaFunction,
  Runtime,
  Tracing,
} from 'aws-cdk-lib/aws-lambda';
import type { LogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { describeBuildFailure } from '../config/build-failure';
import { databaseNames } from '../config/databases';
import { FUNCTION_CONFIGS, type FunctionName } from '../config/function-configs';
import { modulePaths, PACKAGE_ROOT, providerModulePaths } from '../config/modules';
import { UserError } from '../model/errors';
import { RESOURCES_VARIABLE, valueVariable } from '../runtime/deployed';
import type { Resources } from '../runtime/runtime';
import type { Access, Permission } from './access';
import { type Bundle, writeBundle } from './bundle';
import { permissionsOf } from './function-permissions';
import { createFunctionRole } from './function-role';
import { liftConfig, portablePath } from './lift-config';
import { createLogGroup } from './logs';
import type { ProcessorOptions } from './props';
import { unneededLibraries, unusedClients } from './unneeded-libraries';

export interface InboxFunctionProps extends Omit<ProcessorOptions, 'maxConcurrency'> {
  readonly kind: FunctionName;
  readonly description: string;
  readonly timeout: Duration;
  readonly access: Access;
  /** Beyond those of its kind. */
  readonly permissions?: readonly Permission[];
  readonly resources: Resources;
}

export type InboxFunctions = Readonly<Record<FunctionName, InboxFunction>>;

const TRACING: Permission = { actions: ['xray:PutTraceSegments', 'xray:PutTelemetryRecords'], resources: ['*'] };

const MAX_ENVIRONMENT_BYTES = 4096;
/** What a token is taken to resolve to: an ARN with a generated name. */
const TOKEN_BYTES = 110;

/** One of the three Lambda functions, with its bundle, role and log group. */
export class InboxFunction extends Construct {
  readonly lambda: LambdaFunction;
  readonly logGroup: LogGroup;

  constructor(scope: Construct, id: string, props: InboxFunctionProps) {
    super(scope, id);
    const { kind, access, bundling } = props;
    const { settings } = access;
    const { template, tokens } = liftConfig(FUNCTION_CONFIGS[kind](settings.config), settings);
    const environment = {
      ...(bundling?.sourceMap && { NODE_OPTIONS: '--enable-source-maps' }),
      ...props.environment,
      ...Object.fromEntries([...tokens].map(([hole, token]) => [valueVariable(hole), token])),
    };
    this.checkSize({ ...environment, [RESOURCES_VARIABLE]: JSON.stringify(props.resources) }, tokens.size);

    const tracing =
      typeof props.tracing === 'string' ? props.tracing : props.tracing ? Tracing.ACTIVE : Tracing.DISABLED;
    const permissions = [...(props.permissions ?? []), ...(tracing === Tracing.DISABLED ? [] : [TRACING])];

    this.logGroup = createLogGroup(this, 'Logs', settings);
    this.lambda = new LambdaFunction(this, 'Function', {
      description: `webhook-inbox ${settings.name}: ${props.description}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      handler: 'index.handler',
      code: this.bundled({
        kind,
        config: template,
        modules: modulePaths(settings.config, kind).map((path) => portablePath(settings.baseDir, path)),
        providerModules: providerModulePaths(settings.config).map((path) => portablePath(settings.baseDir, path)),
        hasPostgres: kind === 'processor' && databaseNames(settings.config).length > 0,
        hasTenants: kind === 'ingest' && access.storage.tenantKmsKey !== undefined,
        unneeded: unneededLibraries(
          kind,
          Object.values(settings.config.sources).map(({ provider }) => provider),
        ),
        unusedClients: unusedClients(kind, Object.values(settings.config.destinations)),
        baseDir: settings.baseDir,
        options: bundling,
      }),
      role: createFunctionRole(this, permissionsOf(kind, access, permissions), this.logGroup, props.vpc !== undefined),
      logGroup: this.logGroup,
      environment: { ...environment, [RESOURCES_VARIABLE]: Stack.of(this).toJsonString(props.resources) },
      environmentEncryption: settings.encryptionKey,
      timeout: props.timeout,
      memorySize: props.memorySize ?? 1024,
      layers: props.layers,
      vpc: props.vpc,
      vpcSubnets: props.vpcSubnets,
      securityGroups: props.securityGroups,
    });
    // The function's own prop would put its grant among the user's, where cdk-nag's finding is not ours to acknowledge.
    if (tracing !== Tracing.DISABLED) (this.lambda.node.defaultChild as CfnFunction).tracingConfig = { mode: tracing };
    Validations.of(this.lambda).acknowledge({
      id: 'AwsSolutions-L1',
      reason: 'The runtime is pinned to a long-term release of Node.js, so that upgrading CDK does not change it.',
    });
  }

  private bundled(bundle: Bundle): Code {
    return Code.fromAsset(join(PACKAGE_ROOT, 'lambdas'), {
      assetHashType: AssetHashType.OUTPUT,
      bundling: {
        image: DockerImage.fromRegistry('unused'),
        // CDK caches bundles by these options, and would give every function the first one.
        environment: { function: this.node.path },
        outputType: BundlingOutput.NOT_ARCHIVED,
        local: {
          tryBundle(outputDir) {
            try {
              writeBundle(bundle, outputDir);
              return true;
            } catch (error) {
              const problem = describeBuildFailure(error);
              if (problem === undefined) throw error;
              throw new UserError(`${problem}; fix the module, or set processor.bundling in config`);
            }
          },
        },
      },
    });
  }

  /** Lambda would refuse it only in the middle of a deploy. */
  private checkSize(environment: Record<string, string>, tokenCount: number): void {
    const text = JSON.stringify(environment).replaceAll(/\$\{Token\[[^\]]+\]\}/g, 'x'.repeat(TOKEN_BYTES));
    const bytes = Buffer.byteLength(text);
    if (bytes <= MAX_ENVIRONMENT_BYTES) return;
    throw new UserError(
      `${this.node.path}: the environment comes to about ${bytes} bytes, and Lambda takes ${MAX_ENVIRONMENT_BYTES}. ` +
        `${tokenCount} CDK tokens in config travel in it; write some of those ARNs or URLs as plain strings, or set fewer variables`,
    );
  }
}
