import { CircleCheck, RotateCcw, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { type Read, useRead } from '../client';
import { counted, figure, visible } from '../format';
import { link } from '../links';
import { Card, Code, Heading, Time } from '../parts/basics';
import { Action } from '../parts/confirm';
import { Destinations } from '../parts/destinations';
import { Empty, Loaded } from '../parts/states';

type Status = Read<'status'>;

export function DeadView(): JSX.Element {
  const status = useRead('status', {}, 'slow');
  return (
    <>
      <Heading title="Dead events" note="Their attempts ran out, or failed for good. They are kept until you act.">
        {Boolean(status.data?.dead) && (
          <Action request={{ action: 'redrive' }} isPrimary>
            <RotateCcw /> Replay all
          </Action>
        )}
      </Heading>
      <Loaded query={status}>
        {(status) => (
          <>
            <Groups status={status} />
            <Destinations status={status} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Groups({ status }: { status: Status }): JSX.Element {
  const groups = status.groups.filter((group) => group.status === 'dead');
  if (groups.length === 0) {
    return (
      <Card>
        <Empty icon={CircleCheck} title="No dead events">
          An event that a destination gives up on appears here, with others that failed in the same way.
        </Empty>
      </Card>
    );
  }
  return (
    <Card title={`${counted(status.dead, 'event')}, by error`}>
      <ul class="groups">
        {groups.map(({ id, source, destination, error, count, oldestAt }) => {
          const filter = { status: 'dead', source, destination, group: id } as const;
          return (
            <li key={id}>
              <span class="count">{figure(count)}</span>
              <div>
                <Link class="row-link" href={link('/events', filter)}>
                  <Code text={visible(error ?? 'No error was recorded')} />
                </Link>
                <small>
                  {source} → {destination} · oldest came <Time at={oldestAt} />
                </small>
              </div>
              <div class="actions">
                <Action request={{ action: 'discard', ...filter }}>
                  <Trash2 /> Discard
                </Action>
                <Action request={{ action: 'replay', ...filter }}>
                  <RotateCcw /> Replay
                </Action>
              </div>
            </li>
          );
        })}
      </ul>
      {status.isSampled && (
        <footer class="muted">The groups count only the newest events. A preview counts all.</footer>
      )}
    </Card>
  );
}
