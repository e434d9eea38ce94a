import { RotateCcw, Send, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { quote } from 'shell-quote';
import { Link } from 'wouter-preact';
import { STATE_RUN, UNPARSED_RUN } from '../../../model/run';
import { type Read, useRead } from '../client';
import { counted, figure, visible } from '../format';
import { eventLink, link, objectLink, useParams } from '../links';
import { Badge, Card, Code, Command, CopyButton, Facts, Heading, Time, Version } from '../parts/basics';
import { Action } from '../parts/confirm';
import { Request } from '../parts/request';
import { Empty, Loaded } from '../parts/states';
import { Unread } from '../parts/unread';

type Event = Read<'event'>;

const UNSETTLED = ['pending', 'retrying', 'dead'];

const OWN_RUNS = new Map([
  [STATE_RUN, "Update of the object's state"],
  [UNPARSED_RUN, 'Parsing of the body'],
]);

export function EventView(): JSX.Element {
  const { source = '', id = '' } = useParams().params;
  const [isAtRest, setAtRest] = useState(false);
  const query = useRead('event', { source, id }, isAtRest ? 'slow' : 'live');
  const runs = Object.values(query.data?.destinations ?? {});
  const isMoving = runs.some(({ status }) => status === 'pending' || status === 'retrying');
  useEffect(() => setAtRest(!isMoving), [isMoving]);
  if (query.error && !query.data) return <Unread title="Event" id={id} query={query} />;
  return <Loaded query={query}>{(event) => <Detail key={`${source} ${id}`} event={event} />}</Loaded>;
}

function Detail({ event }: { event: Event }): JSX.Element {
  const { source, id, status, objectId, tenant, subject, outcome } = event;
  const runs = Object.entries(event.destinations);
  const note = (
    <>
      <Badge word={status} /> <Code text={id} /> <CopyButton text={visible(id)} label="Copy the event id" />
    </>
  );
  return (
    <>
      <Heading title={event.type} note={note}>
        {UNSETTLED.includes(status) && (
          <Action request={{ action: 'discard', source, id }}>
            <Trash2 /> Discard
          </Action>
        )}
        {status !== 'done' && !event.erased && (
          <Action request={{ action: 'replay', source, id }} isPrimary>
            <RotateCcw /> Replay
          </Action>
        )}
      </Heading>
      <div class="columns">
        <div class="stack">
          <Card title="Destinations">
            {runs.length === 0 && (
              <Empty icon={Send} title="No destination took this event">
                When it came, no destination's <code>on</code> and filter matched it.
              </Empty>
            )}
            {runs.map(([name, run]) => (
              <Run key={name} event={event} name={name} run={run} />
            ))}
          </Card>
          <Request event={event} />
        </div>
        <Card title="Details">
          <Facts
            facts={{
              Source: <Link href={link('/events', { source })}>{source}</Link>,
              Tenant: tenant && <Link href={link('/events', { source, tenant })}>{visible(tenant)}</Link>,
              Subject: subject && (
                <Link href={link('/events', { source, tenant: tenant ?? undefined, subject })}>{visible(subject)}</Link>
              ),
              Object: objectId && (
                <Link href={objectLink(source, objectId)}>
                  <Code text={objectId} />
                </Link>
              ),
              'Copy of': event.copyOf && <Link href={eventLink(source, event.copyOf)}>{visible(event.copyOf)}</Link>,
              Skipped: event.skipReason,
              Version: event.version && (
                <>
                  <Version version={event.version} versionAt={event.versionAt} />{' '}
                  {outcome && outcome !== 'current' && <Badge word={outcome} />}
                </>
              ),
              Occurred: event.occurredAt && <Time at={event.occurredAt} isExact />,
              Received: <Time at={event.receivedAt} isExact />,
              'Came by': event.origin === 'webhook' ? 'webhook' : 'reconciliation',
              'Made up':
                event.madeUp &&
                `from the provider's API${event.madeUp === 'partial' ? ", with some of a webhook's fields" : ''}`,
              Path: event.path && <Code text={event.path} />,
              'Delivery id': event.deliveryId && <Code text={event.deliveryId} />,
              'Secret generation': <Code text={event.secretGeneration} />,
              'Kept until': event.expiresAt && <Time at={event.expiresAt} isExact />,
            }}
          />
        </Card>
      </div>
    </>
  );
}

function Run({ event, name, run }: { event: Event; name: string; run: Event['destinations'][string] }): JSX.Element {
  const { source, id } = event;
  const action = run.status === 'succeeded' ? 'rerun' : 'replay';
  const mayRun = !OWN_RUNS.has(name) && !event.erased && run.status !== 'pending';
  const wouldRepeatWrites = action === 'rerun' && run.committedWrites;
  return (
    <section class="run" aria-label={name}>
      <header>
        <h3>{OWN_RUNS.get(name) ?? name}</h3>
        <Badge word={run.status} />
        <span class="muted">
          {counted(run.attemptCount, 'attempt')}
          {run.committedWrites && ' · writes committed'}
          {Object.hasOwn(event.brakes, name) && ` · ${event.brakes[name]}`}
          {run.nextAttemptAt && (
            <>
              {' · next run '}
              {Date.parse(run.nextAttemptAt) > Date.now() ? <Time at={run.nextAttemptAt} /> : 'is due'}
            </>
          )}
          {run.skippedFor && (
            <>
              {run.skipReason
                ? ' · the destination has accepted the newer '
                : run.skippedFor === event.copyOf
                  ? ' · the event is a copy of '
                  : ' · its once key belongs to '}
              <Link href={eventLink(source, run.skippedFor)}>{visible(run.skippedFor)}</Link>
            </>
          )}
          {run.skipReason && !run.skippedFor && ` · ${run.skipReason}`}
          {run.waitsFor && (
            <>
              {' · waits for '}
              <Link href={eventLink(source, run.waitsFor)}>{visible(run.waitsFor)}</Link>
            </>
          )}
        </span>
        {mayRun && !wouldRepeatWrites && (
          <Action request={{ action, source, id, destination: name }}>
            {action === 'rerun' ? 'Rerun' : 'Run now'}
          </Action>
        )}
      </header>
      <ol class="attempts">
        {run.attempts.toReversed().map(({ number, at, durationMs, error, reply }) => (
          <li key={number}>
            <span class={`dot ${error === null ? 'good' : 'bad'}`}>#{number}</span>
            <Time at={at} isExact />
            <span>{durationMs === null ? '' : `${figure(durationMs)} ms`}</span>
            <div>
              <div class={error === null ? '' : 'error'}>
                {error === null ? 'Succeeded' : <Code text={visible(error)} />}
              </div>
              {reply && <Code text={reply} />}
            </div>
          </li>
        ))}
      </ol>
      {mayRun && wouldRepeatWrites && (
        <small class="hint">
          A rerun would make its writes again. If you mean that:{' '}
          <Command
            words={`events replay --source ${source} --id ${quote([id])} --destination ${name} --rerun --repeat-writes`}
          />
        </small>
      )}
    </section>
  );
}
