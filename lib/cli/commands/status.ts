import type { Command } from 'commander';
import { describeLimit } from '../../model/describe-limit';
import { bounded } from '../../model/errors';
import { formatSpan } from '../../model/format-span';
import { printable } from '../../model/printable';
import { alarmProblem } from '../../operations/alarms';
import type { DestinationStatus } from '../../operations/destination-status';
import type { SourceStatus } from '../../operations/source-status';
import { inboxStatus, type Status } from '../../operations/status';
import type { Hints } from '../../runtime/hints';
import { connect } from '../connect';
import { examples } from '../options';
import { counted, paint, report, shortTime, table } from '../output';

export function addStatus(program: Command): void {
  program
    .command('status')
    .description('show what is unfinished, dead, in doubt or not yet set')
    .addHelpText('after', examples('status', 'status --local --json'))
    .action(async (_options, command: Command) => {
      const inbox = await connect(command);
      report(command, await inboxStatus(inbox), (status) =>
        describeStatus(status, inbox.runtime.hints, inbox.runtime.clock.now()),
      );
    });
}

function describeStatus(status: Status, hints: Hints, nowMs: number): string {
  const run = hints.command;
  const { inbox, unfinished, dead, doubts, groups, sources, destinations, lastSweepAt } = status;
  const advice = [
    ...status.secretsNotSet.map((name) => `A secret is not set: ${run(`secrets set ${name}`)}`),
    status.alarms && alarmProblem(status.alarms),
    ...sources.flatMap((source) => adviceOn(source, hints)),
    ...status.pausedSources.map((name) => `The source ${name} is paused: ${run(`resume --source ${name}`)}`),
    ...destinations.flatMap((destination) => adviceOnDestination(destination, hints)),
    dead > 0 && `Mend what failed, then revive ${counted(dead, 'dead event')}: ${run('dlq redrive')}`,
    doubts > 0 && `${counted(doubts, 'object')} in doubt: ${run('doubts list')}`,
    ...status.removedSources.map(
      ({ name, calledAt }) =>
        `${name} has left the config, and was called at ${shortTime(calledAt)}; add it again, or remove its webhook at the provider.`,
    ),
    status.newer > 0 && `A newer release stored ${counted(status.newer, 'event')}; deploy it again to run them.`,
    ...status.unmatched.map(
      ({ setting, pattern, events, nearest }) =>
        `${setting}: "${pattern}" matches none of the latest ${counted(events, 'event')}${nearest ? `; did you mean "${nearest}"?` : '.'}`,
    ),
    status.isSampled && 'The table of work counts only the newest events, and backlogs are estimates.',
  ].filter((line) => typeof line === 'string');

  return [
    `${paint.bold(inbox)}: ${unfinished} unfinished, ${dead} dead, ${doubts} in doubt; last swept ${shortTime(lastSweepAt) ?? 'never'}`,
    table(
      ['SOURCE', 'PROVIDER', 'SECRET', 'LAST EVENT', 'URL'],
      sources.map(({ name, provider, secret, lastEventAt, quietSince, url }) => [
        name,
        provider,
        secret.replace('-', ' '),
        quietSince ? `before ${shortTime(quietSince)}` : shortTime(lastEventAt),
        url,
      ]),
    ),
    destinations.length > 0 &&
      table(
        ['DESTINATION', 'KIND', 'LANE', 'LIMIT', 'BACKLOG', 'OLDEST'],
        destinations.map(({ name, kind, postgres, lane, limit, backlog, oldestWaitingAt }) => [
          name,
          postgres ? `${kind} in ${postgres}` : kind,
          lane,
          limit && describeLimit(limit),
          backlog,
          oldestWaitingAt && formatSpan(Math.max(0, nowMs - Date.parse(oldestWaitingAt))),
        ]),
      ),
    groups.length > 0 &&
      table(
        ['GROUP', 'STATUS', 'EVENTS', 'SOURCE', 'DESTINATION', 'OLDEST', 'ERROR'],
        groups.map((group) => [
          group.id,
          group.status,
          group.count,
          group.source,
          group.destination,
          shortTime(group.oldestAt),
          group.error && bounded(group.error, 160),
        ]),
      ),
    advice.map(printable).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function adviceOn(source: SourceStatus, hints: Hints): (string | false | null | undefined)[] {
  const { name, previousSecretUsedAt, poll, endpoint, backfill } = source;
  const pollError = poll?.error ?? '';
  return [
    previousSecretUsedAt !== null &&
      `${name} still signed with its previous secret at ${shortTime(previousSecretUsedAt)}; do not retire it yet.`,
    pollError !== '' && `The poll of ${name} fails (${pollError}): ${hints.command(`reconcile ${name}`)}`,
    Boolean(poll?.lost) && `${name} can no longer list what happened from ${poll?.lost?.from} to ${poll?.lost?.until}.`,
    endpoint?.problem && `${name} gets no webhooks, or not all: ${endpoint.problem}`,
    endpoint?.notChecked && `The endpoint of ${name} is not checked, since ${endpoint.notChecked}.`,
    backfill &&
      `A backfill of ${name} has listed ${counted(backfill.listed, 'object')}${backfill.error ? ` and failed (${backfill.error})` : ''}. Unless it is still running, go on with: ${hints.command(backfill.command)}`,
  ];
}

function adviceOnDestination(
  { name, paused, lane, heldUntil, delaysOthers }: DestinationStatus,
  hints: Hints,
): (string | false | null)[] {
  return [
    paused && `${name} is paused: ${hints.command(`resume ${name}`)}`,
    heldUntil &&
      `${name} has asked for a wait until ${shortTime(heldUntil)}. To end it sooner: ${hints.command(`resume ${name}`)}`,
    lane === 'side' && `${name} has hung, and runs in the side lane until an attempt succeeds.`,
    delaysOthers &&
      `${name} takes ${formatSpan(delaysOthers.attemptMs)} an event, and its backlog delays other destinations by about ${formatSpan(delaysOthers.delayMs)}. Give it a lane of its own, with "concurrency": ${delaysOthers.suggestedConcurrency}.`,
  ];
}
