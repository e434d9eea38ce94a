import type { UseQueryResult } from '@tanstack/preact-query';
import { CircleCheck } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { Link } from 'wouter-preact';
import { type Read, StoppedError, useRead } from '../client';
import { counted, exactTime, figure, fromNow, visible } from '../format';
import { link, objectLink } from '../links';
import { Card, Command, type Tone } from './basics';
import { Empty } from './states';

type Concern = readonly [tone: Tone, title: ComponentChildren, detail: ComponentChildren];

const MAX_SWEEP_AGE_MS = 180_000;
const MAX_PENDING_AGE_MS = 900_000;

export function Attention(props: { status: Read<'status'>; refusals: UseQueryResult<Read<'refusals'>> }): JSX.Element {
  const { status, refusals } = props;
  const concerns = [
    ...workConcerns(status),
    ...laneConcerns(status),
    ...refusalConcerns(status, refusals),
    ...setupConcerns(status),
    ...alarmConcerns(status),
    ...configConcerns(status),
  ].sort(([a], [b]) => Number(b === 'bad') - Number(a === 'bad'));
  return (
    <Card title="Needs attention">
      {concerns.length === 0 ? (
        <Empty icon={CircleCheck} title="All is well">
          No event is dead or failing, and every secret is set.
        </Empty>
      ) : (
        <ul class="concerns">
          {concerns.map(([tone, title, detail], index) => (
            <li key={index} class={tone}>
              <b>{title}</b>
              <div>{detail}</div>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

function* workConcerns({ dead, doubts, groups, destinations, pausedSources }: Read<'status'>): Generator<Concern> {
  const paused = destinations.filter((destination) => destination.paused).map(({ name }) => name);
  if (dead > 0) {
    const worst = groups.find(({ status }) => status === 'dead');
    const detail = worst && `${worst.destination}: ${visible(worst.error ?? '')}`;
    yield ['bad', <Link href="/dead">{counted(dead, 'dead event')}</Link>, detail];
  }
  for (const destination of new Set(groups.map((group) => group.destination))) {
    const own = groups.filter((group) => group.destination === destination);
    const retrying = own.filter(({ status }) => status === 'retrying');
    const count = retrying.reduce((total, group) => total + group.count, 0);
    if (count > 0) {
      const href = link('/events', { destination, status: 'retrying' });
      const title = `${destination} is retrying ${counted(count, 'event')}`;
      yield ['warn', <Link href={href}>{title}</Link>, visible(retrying[0]?.error ?? '')];
    }
    const late = own.find(
      ({ status, source, oldestAt }) =>
        status === 'pending' && !pausedSources.includes(source) && ageMs(oldestAt) > MAX_PENDING_AGE_MS,
    );
    if (late && !paused.includes(destination)) {
      const title = <Link href={link('/events', { destination, status: 'pending' })}>{destination} has a backlog</Link>;
      yield ['warn', title, `Its oldest pending event came ${fromNow(late.oldestAt)}.`];
    }
  }
  for (const name of [...paused, ...pausedSources.map((source) => `The source ${source}`)])
    yield ['warn', `${name} is paused`, 'Its events wait, and spend no attempts.'];
  if (doubts > 0) yield ['warn', `${counted(doubts, 'object')} in doubt`, <Doubts />];
}

function* laneConcerns({ destinations }: Read<'status'>): Generator<Concern> {
  for (const { name, lane, heldUntil, delaysOthers } of destinations) {
    if (lane === 'side')
      yield ['warn', `${name} is in the side lane`, 'Its attempts have hung. Its next success moves it back.'];
    if (heldUntil) {
      const detail = (
        <>
          Its events wait until {exactTime(heldUntil)}. To end that sooner: <Command words={`resume ${name}`} />
        </>
      );
      yield ['warn', `${name} has asked for a wait`, detail];
    }
    if (!delaysOthers) continue;
    const { delayMs, suggestedConcurrency } = delaysOthers;
    const detail = `Its backlog takes about ${figure(Math.round(delayMs / 1000))} s. Give it a lane of its own, with "concurrency": ${suggestedConcurrency}.`;
    yield ['warn', `${name} delays other destinations`, detail];
  }
}

/** Refusals since a source's last event may mean that none gets through. Earlier ones are history. */
function* refusalConcerns(
  { sources }: Read<'status'>,
  { data: refusals = [], error }: UseQueryResult<Read<'refusals'>>,
): Generator<Concern> {
  if (error && !(error instanceof StoppedError))
    yield ['warn', 'It is not known whether requests are refused', visible(error.message)];
  for (const { name, secret, lastEventAt, quietSince } of sources) {
    const since = refusals.filter(
      ({ source, reason, at }) =>
        source === name && reason !== 'removed-tenant' && at > (lastEventAt ?? quietSince ?? ''),
    );
    if (!since[0] || secret === 'not-set') continue;
    // A duplicate or a filtered event may have got through since, and left no trace here.
    const title = `${name} refused ${counted(since.length, 'request')}${lastEventAt ? ' since its last event' : ''}`;
    yield ['warn', <Link href={link('/refusals', { source: name })}>{title}</Link>, visible(since[0].detail)];
  }
}

function* setupConcerns({ secretsNotSet, sources, lastSweepAt }: Read<'status'>): Generator<Concern> {
  for (const target of secretsNotSet) {
    const [name, apiFlag] = target.split(' ');
    yield ['bad', `${name} has no ${apiFlag ? 'API key' : 'secret'}`, <Command words={`secrets set ${target}`} />];
  }
  for (const { name, poll, endpoint, backfill, previousSecretUsedAt } of sources) {
    if (endpoint?.problem) yield ['bad', `${name} gets no webhooks, or not all`, visible(endpoint.problem)];
    if (endpoint?.notChecked)
      yield ['warn', `The endpoint of ${name} is not checked`, visible(`That is because ${endpoint.notChecked}.`)];
    if (backfill) {
      const title = `A backfill of ${name} has listed ${counted(backfill.listed, 'object')}${backfill.error ? ', and failed' : ''}`;
      const detail = (
        <>
          {backfill.error ? `${visible(backfill.error)}. To go on:` : 'Unless it is still running, go on with'}{' '}
          <Command words={backfill.command} />
        </>
      );
      yield ['warn', title, detail];
    }
    if (poll?.error) yield ['bad', `The poll of ${name} failed`, visible(poll.error)];
    if (poll?.lost?.from && poll.lost.until) {
      const detail = `The provider no longer lists ${exactTime(poll.lost.from)} to ${exactTime(poll.lost.until)}.`;
      yield ['bad', `${name} may have lost events`, detail];
    }
    if (previousSecretUsedAt)
      yield ['warn', `${name} signed with its previous secret`, `Last seen ${fromNow(previousSecretUsedAt)}.`];
  }
  if (lastSweepAt === null) yield ['warn', 'No sweep has run yet', 'Retries wait for it. It runs each minute.'];
  else if (ageMs(lastSweepAt) > MAX_SWEEP_AGE_MS)
    yield ['bad', `The last sweep was ${fromNow(lastSweepAt)}`, "Retries wait for it. Read the reconciler's log."];
}

function* alarmConcerns({ alarms }: Read<'status'>): Generator<Concern> {
  if (alarms?.reach === 'none')
    yield ['bad', 'Alarms reach nobody', 'Set alarmEmail in the context of cdk.json, or on the construct, and deploy.'];
  if (alarms?.reach === 'pending')
    yield ['bad', 'Alarms reach nobody yet', "The subscription is not confirmed. Follow the link in AWS's e-mail."];
  if (alarms?.reach === 'unknown') {
    const detail = `The topic's subscriptions could not be listed: ${visible(alarms.error)}`;
    yield ['warn', 'It is not known whether alarms reach anyone', detail];
  }
}

function* configConcerns({ removedSources, unmatched, newer }: Read<'status'>): Generator<Concern> {
  for (const { name, calledAt } of removedSources) {
    const detail = `It was called ${fromNow(calledAt)}. Add it again, or remove its webhook at the provider.`;
    yield ['bad', `${name} has left the config`, detail];
  }
  if (newer > 0) yield ['bad', `A newer release stored ${counted(newer, 'event')}`, 'Deploy it again to run them.'];
  // A type that is only rare needs no attention.
  for (const { setting, pattern, nearest } of unmatched) {
    if (nearest)
      yield ['warn', `${pattern} matches no recent event`, `In ${setting}, did you mean ${visible(nearest)}?`];
  }
}

function Doubts(): JSX.Element {
  const { data = [], error } = useRead('doubts', {}, 'slow');
  return (
    <span class="links">
      {error?.message}
      {data.map(({ source, objectId, doubts }) => (
        <Link key={`${source} ${objectId}`} href={objectLink(source, objectId)}>
          {visible(objectId)} ({doubts[0]?.kind})
        </Link>
      ))}
    </span>
  );
}

function ageMs(at: string): number {
  return Date.now() - Date.parse(at);
}
