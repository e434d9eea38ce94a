import { Duration } from 'aws-cdk-lib';
import type { IMetric } from 'aws-cdk-lib/aws-cloudwatch';
import ms from 'ms';
import type { Destination, Source } from '../config/resolved';
import { callsProvider } from '../config/source-traits';
import { DAY_MS, HOUR_MS } from '../model/time-units';
import { FIVE_MINUTES, MINUTE, type Signals, total } from './signals';

export interface AlarmRule {
  /** Its heading in docs/runbook.md. */
  readonly name: string;
  /** The source or destination, for an alarm that each has of its own. */
  readonly subject?: string;
  readonly happened: string;
  /** What to run, each with its purpose. */
  readonly commands: Readonly<Record<string, string>>;
  readonly metric: IMetric;
  /** The least value that breaches, or `absence` where having no data does. */
  readonly breach: number | 'absence';
  /** It rings when this many of the last so many periods breach. */
  readonly periods: readonly [breaching: number, last: number];
  /** For a level that the sweep reports: a stopped sweep must not read as recovery. */
  readonly keepsStateWithoutData?: boolean;
}

/** Beyond this they share one alarm, to stay within a stack's 500 resources. */
const MAX_DESTINATION_ALARMS = 25;
/** The sweep looks at a waiting event ever more rarely, so most minutes do not report it. */
const SWEEP_OF_BACKLOG = [1, 60] as const;

export function alarmRules(signals: Signals): AlarmRule[] {
  const sources = Object.values(signals.settings.config.sources);
  return [
    ...intakeRules(signals),
    ...processingRules(signals),
    ...destinationRules(signals),
    ...Object.values(signals.settings.config.destinations).flatMap((one) => backlogRule(signals, one)),
    ...(sources.some(callsProvider) ? pollRules(signals) : []),
    ...sources.flatMap((source) => silenceRule(signals, source)),
  ];
}

function intakeRules(signals: Signals): AlarmRule[] {
  return [
    {
      name: 'server-errors',
      happened: 'The API answered webhooks with 5xx. Those were not stored, and not every provider sends them again.',
      commands: { refusals: 'for the cause', doctor: 'to check the whole path' },
      metric: signals.serverErrors(),
      breach: 1,
      periods: [1, 1],
    },
    {
      name: 'throttles',
      happened: 'The API, a function or the table was throttled. Webhooks may have been turned away or delayed.',
      commands: { status: 'for the backlog' },
      metric: total(signals.throttles()),
      breach: 1,
      periods: [1, 1],
    },
    {
      name: 'refused-signatures',
      happened:
        "Requests that look like a provider's deliveries keep being refused. Most likely a secret differs from the one that it signs with.",
      commands: { refusals: 'for sources and reasons', 'secrets set SOURCE': 'if a secret has changed' },
      metric: signals.count('DeliveriesRefused'),
      breach: 1,
      periods: [2, 12],
    },
    {
      name: 'too-large',
      happened: 'A request was refused as too large. If it was a webhook, it is not stored, and a retry is no smaller.',
      commands: {
        refusals: 'for the source; if it lists none, API Gateway refused it, and its access log has the route',
      },
      metric: total({ ingest: signals.count('TooLarge'), api: signals.count('GatewayTooLarge') }),
      breach: 1,
      periods: [1, 12],
    },
    {
      name: 'secret-not-set',
      happened: "A webhook was answered with 503, because its source's secret is not set or cannot be read.",
      commands: { status: 'to see which', refusals: "if it is a tenant's", 'secrets set SOURCE': 'to set it' },
      metric: signals.count('SecretUnavailable'),
      breach: 1,
      periods: [1, 1],
    },
    {
      name: 'removed-source',
      happened: 'A webhook came for a source that has left the config. It was answered with 404, and is not stored.',
      commands: { status: 'to see which' },
      metric: signals.count('RemovedSourceCalled'),
      breach: 1,
      periods: [1, 12],
    },
  ];
}

function processingRules(signals: Signals): AlarmRule[] {
  return [
    {
      name: 'dead-events',
      happened: 'Events have run out of attempts. They are kept until you revive or discard them.',
      commands: { 'events list --status dead': 'to see them', 'dlq redrive': 'once the cause is fixed' },
      metric: signals.level('DeadEvents'),
      breach: 1,
      periods: [1, 1],
      keepsStateWithoutData: true,
    },
    {
      name: 'dead-letter-queue',
      happened: 'The dead-letter queue holds messages: dead events, or messages that the processor kept failing on.',
      commands: { status: 'for the errors', 'dlq redrive': 'once the cause is fixed' },
      metric: signals.deadLetters(),
      breach: 1,
      periods: [1, 1],
    },
    {
      name: 'backlog',
      happened:
        'An event has been ready to run for 15 minutes and has not finished. The processor is behind or stopped.',
      commands: { status: 'for what is waiting', doctor: 'to check the whole path' },
      metric: signals.level('OldestUnfinishedAge'),
      breach: Duration.minutes(15).toSeconds(),
      periods: SWEEP_OF_BACKLOG,
      keepsStateWithoutData: true,
    },
    {
      name: 'function-errors',
      happened:
        'A function keeps crashing, timing out or running out of memory, or a handler keeps outliving its timeout. Stored events are safe.',
      commands: { status: 'for the events affected', doctor: 'to check the whole path' },
      metric: total(signals.functionErrors()),
      breach: 1,
      periods: [2, 3],
    },
    {
      name: 'no-sweep',
      happened: 'No sweep has finished for 15 minutes. Retries have stopped, and dead events go unreported.',
      commands: { doctor: 'for the last heartbeat' },
      metric: signals.count('SweepHeartbeat'),
      breach: 'absence',
      periods: [3, 3],
    },
    {
      name: 'late-writes',
      happened:
        'A handler called transact, or its work failed, after it had returned. Its event may count as done, with that work undone.',
      commands: { 'events list --error "after the handler had returned"': 'for the events' },
      metric: signals.count('LateWrites'),
      breach: 1,
      periods: [1, 12],
    },
    {
      name: 'long-pause',
      happened: 'A destination or source has been paused for a day. Its events are kept, and none of them runs.',
      commands: { status: 'to see which', 'resume DESTINATION': 'once it can take them' },
      metric: signals.level('OldestPauseAge'),
      breach: Duration.days(1).toSeconds(),
      periods: [1, 1],
    },
    {
      name: 'newer-events',
      happened:
        'Events that a newer release stored are waiting, as after a rollback. They run once it is deployed again.',
      commands: { status: 'for how many' },
      metric: signals.level('NewerEvents'),
      breach: 1,
      // An event whose object is newer reports itself only when it is tried, about every second minute.
      periods: [3, 10],
    },
    {
      name: 'open-doubts',
      happened: "An object's state has been in doubt for an hour: a version is missing, or two tie.",
      commands: { 'doubts list': 'to see which', 'doubts dismiss SOURCE ID': 'once you have checked one' },
      metric: signals.level('OldestDoubtAge'),
      breach: Duration.hours(1).toSeconds(),
      periods: [1, 1],
      keepsStateWithoutData: true,
    },
  ];
}

function destinationRules(signals: Signals): AlarmRule[] {
  const all = Object.values(signals.settings.config.destinations);
  const rule = (destinations: Destination[], subject?: string): AlarmRule => ({
    name: 'destination-failing',
    subject,
    happened: `${subject ? `The destination ${subject}` : 'A destination'} is failing. Its events die when their retries run out.`,
    commands: { status: 'for the errors', [`pause ${subject ?? 'DESTINATION'}`]: 'to stop spending attempts' },
    metric: signals.count('AttemptsFailed', { dimensionsMap: subject ? { Destination: subject } : {} }),
    breach: 1,
    periods: destinations.every(canWaitForSecondFailure) ? [2, 3] : [1, 1],
  });
  return all.length > MAX_DESTINATION_ALARMS ? [rule(all)] : all.map((one) => rule([one], one.name));
}

function backlogRule(signals: Signals, { name, limits }: Destination): AlarmRule[] {
  if (!limits) return [];
  return [
    {
      name: 'destination-backlog',
      subject: name,
      happened: `An event has waited ${ms(limits.backlogAlarmMs, { long: true })} for ${name}. Events come faster than its limit lets them run, or it has asked for a wait.`,
      commands: { status: 'for its backlog and its limit' },
      metric: signals.level('BacklogAge', { Destination: name }),
      breach: Math.floor(limits.backlogAlarmMs / 1000),
      periods: SWEEP_OF_BACKLOG,
    },
  ];
}

/** Whether one failing event fails in two of three periods, and still has an attempt left. Then a blip need not ring. */
function canWaitForSecondFailure({ retryMs }: Destination): boolean {
  const periodMs = FIVE_MINUTES.toMilliseconds();
  let elapsedMs = 0;
  for (const waitMs of retryMs.slice(0, -1)) {
    elapsedMs += waitMs;
    if (elapsedMs >= periodMs) return elapsedMs <= 2 * periodMs;
  }
  return false;
}

function pollRules(signals: Signals): AlarmRule[] {
  return [
    {
      name: 'poll-failing',
      happened: 'A scheduled poll failed. Missed events are not being recovered while that lasts.',
      commands: { 'reconcile SOURCE': 'for the error', 'secrets set SOURCE --api': 'if the key is missing or revoked' },
      metric: signals.count('PollFailed'),
      breach: 1,
      periods: [1, 12],
    },
    {
      name: 'endpoint-broken',
      happened: "A provider's webhook endpoint is disabled, deleted or aimed elsewhere, so its webhooks do not come.",
      commands: { status: 'for the source', 'connect SOURCE': 'to mend the endpoint' },
      metric: signals.count('EndpointBroken'),
      breach: 1,
      periods: [1, 12],
    },
    {
      name: 'history-lost',
      happened: 'A poll was so far behind that the provider no longer lists part of the time. Events may be missing.',
      commands: { status: 'for the source and the range' },
      metric: signals.count('HistoryLost'),
      breach: 1,
      periods: [1, 12],
    },
  ];
}

function silenceRule(signals: Signals, { name, silenceAlarmMs }: Source): AlarmRule[] {
  if (silenceAlarmMs === undefined) return [];
  // CloudWatch looks back a day at most, or a week with periods of an hour.
  const period = silenceAlarmMs > DAY_MS ? Duration.hours(1) : silenceAlarmMs > HOUR_MS ? FIVE_MINUTES : MINUTE;
  const count = Math.ceil(silenceAlarmMs / period.toMilliseconds());
  return [
    {
      name: 'silence',
      subject: name,
      happened: `No new webhook has come from ${name} for ${ms(silenceAlarmMs, { long: true })}. The provider may have disabled the endpoint.`,
      commands: { refusals: 'in case they are being refused', doctor: 'to check the whole path' },
      metric: signals.count('Accepted', { period, dimensionsMap: { Source: name } }),
      breach: 'absence',
      periods: [count, count],
    },
  ];
}
