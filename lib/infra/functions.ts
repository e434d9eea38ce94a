import { Duration, Stack } from 'aws-cdk-lib';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { CfnSchedule } from 'aws-cdk-lib/aws-scheduler';
import type { Construct } from 'constructs';
import type { FunctionName } from '../config/function-configs';
import { modulePaths } from '../config/modules';
import { callsProvider } from '../config/source-traits';
import type { ReconcilerTask } from '../reconcile/task';
import type { Resources } from '../runtime/runtime';
import type { Access } from './access';
import { fittingWorkers } from './function-permissions';
import { InboxFunction, type InboxFunctions } from './inbox-function';
import type { ProcessorOptions } from './props';
import type { Settings } from './settings';
import { mainQueues } from './storage';

/** The three functions, and the queues and schedules that invoke two of them. */
export function createFunctions(
  scope: Construct,
  access: Access,
  resources: Resources,
  gatewayUrl: string,
  options: ProcessorOptions = {},
): InboxFunctions {
  const { settings, storage } = access;
  const { maxConcurrency = settings.workers, ...processorOptions } = options;
  const { environment, layers } = options;
  const runsModules = (kind: FunctionName): boolean => modulePaths(settings.config, kind).length > 0;
  const bundling = { ...settings.bundling, keepNames: true };

  const ingest = new InboxFunction(scope, 'Ingest', {
    // It faces the internet, so it gets none of the handlers' variables, and layers only where it may need a package.
    ...(runsModules('ingest') && { bundling, layers: bundling.externalModules?.length ? layers : undefined }),
    kind: 'ingest',
    description: 'verifies and stores webhooks',
    // The API gives up at 29 s. Only the largest batches come near it.
    timeout: Duration.seconds(28),
    access,
    resources: { ...resources, tenantKeyArn: storage.tenantKmsKey?.keyArn },
  });

  const processor = new InboxFunction(scope, 'Processor', {
    ...processorOptions,
    kind: 'processor',
    description: 'runs handlers and delivers to destinations',
    timeout: Duration.seconds(settings.processorTimeoutSeconds),
    bundling: runsModules('processor') ? bundling : { ...options.bundling, keepNames: true },
    access,
    resources,
  });
  const lanes = [...mainQueues(storage).map((queue) => ({ queue, workers: maxConcurrency })), ...storage.lanes];
  for (const { queue, workers } of lanes) {
    processor.lambda.addEventSourceMapping(queue.node.id, {
      eventSourceArn: queue.queueArn,
      // A handler that kills its process takes no other event along.
      batchSize: 1,
      reportBatchItemFailures: true,
      maxConcurrency: workers,
    });
  }

  const reconciler = new InboxFunction(scope, 'Reconciler', {
    ...(runsModules('reconciler') && { bundling, layers, environment }),
    kind: 'reconciler',
    description: 'sweeps unfinished events and polls providers',
    timeout: Duration.minutes(2),
    memorySize: 512,
    access,
    permissions: fittingWorkers(processor.lambda),
    resources: { ...resources, gatewayUrl, processorName: processor.lambda.functionName, mainWorkers: maxConcurrency },
  });
  schedule(reconciler, reconciler.lambda, settings);

  // They find a lane's queue by its name, so nothing else makes their new code wait for it.
  for (const { lambda } of [ingest, processor, reconciler])
    for (const { queue } of storage.lanes) lambda.node.defaultChild?.node.addDependency(queue);

  return { ingest, processor, reconciler };
}

// A run that fails is not retried, by the scheduler or by Lambda: the next minute's does the same work.
function schedule(scope: Construct, reconciler: LambdaFunction, { name, config }: Settings): void {
  reconciler.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
  const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } };
  const role = new Role(scope, 'SchedulerRole', {
    assumedBy: new ServicePrincipal('scheduler.amazonaws.com', { conditions }),
  });
  role.addToPolicy(new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [reconciler.functionArn] }));

  const everyMinute = (id: string, task: ReconcilerTask): void => {
    new CfnSchedule(scope, id, {
      description: `webhook-inbox ${name}: ${task.task}`,
      scheduleExpression: 'rate(1 minute)',
      flexibleTimeWindow: { mode: 'OFF' },
      target: {
        arn: reconciler.functionArn,
        roleArn: role.roleArn,
        input: JSON.stringify(task),
        retryPolicy: { maximumRetryAttempts: 0, maximumEventAgeInSeconds: 60 },
      },
    }).node.addDependency(role);
  };
  everyMinute('Sweep', { task: 'sweep' });
  if (Object.values(config.sources).some(callsProvider)) everyMinute('Polls', { task: 'polls' });
}
