import type { InboxConfigInput } from '../../lib/config';
import { type Bill, durationDollars, MINUTES_PER_MONTH } from './bill';
import type { Resource } from './bundles';
import { type Lab, withFunctions } from './lab';
import { ASSUMED, PRICES } from './prices';
import { sum } from './units';

/** As many as pass between two of the sweep's rarer jobs, so that each counts in its share. */
const SWEEPS = 30;

/** A month without a request. */
export async function idleBill(lab: Lab, config: InboxConfigInput): Promise<Bill> {
  const { bundles, memoryMb, resources } = lab.ours(config);
  const site = await lab.newSite(config);
  const sweep = await withFunctions([site.deployed(bundles.reconciler, lab.meter.endpoints)], async ([reconciler]) => {
    await reconciler.invoke({ task: 'sweep' });
    const { cpuMs: coldMs, log } = reconciler;
    const usage = await lab.meter.measure(async () => {
      for (let minute = 1; minute <= SWEEPS; minute++) await reconciler.invoke({ task: 'sweep' }, minute * 60_000);
    });
    return { ...usage, cpuMs: reconciler.cpuMs - coldMs, log };
  });
  const ofType = (type: string): Resource[] => resources.filter(({ Type }) => Type === type);
  const measured =
    durationDollars(memoryMb.reconciler, sweep.cpuMs, sweep.calls * ASSUMED.callMs) +
    sweep.readUnits * PRICES.readUnit +
    sweep.writeUnits * PRICES.writeUnit;
  const perSweep =
    measured / SWEEPS +
    PRICES.scheduledRun +
    PRICES.lambdaRequest +
    // For the pauses, which the meter leaves out.
    PRICES.readUnit +
    (sweep.log.length + ASSUMED.invocationLogBytes) * PRICES.logByte;
  return {
    Dashboard: ofType('AWS::CloudWatch::Dashboard').length * PRICES.dashboardMonth,
    Alarms: sum(ofType('AWS::CloudWatch::Alarm').map(metricsWatchedBy)) * PRICES.alarmMetricMonth,
    "The sweep's metrics": JSON.parse(sweep.log)._aws.CloudWatchMetrics[0].Metrics.length * PRICES.metricMonth,
    Secret: ofType('AWS::SecretsManager::Secret').length * PRICES.secretMonth,
    "Lambda's polling of the queues":
      ofType('AWS::Lambda::EventSourceMapping').length *
      MINUTES_PER_MONTH *
      ASSUMED.idleReceivesPerMinute *
      PRICES.sqsRequest,
    'The sweep': MINUTES_PER_MONTH * perSweep,
  };
}

function metricsWatchedBy({ Properties }: Resource): number {
  return (Properties.Metrics as object[] | undefined)?.filter((query) => 'MetricStat' in query).length ?? 1;
}
