import { Send } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import { describeLimit } from '../../../model/describe-limit';
import { type Read, write } from '../client';
import { figure } from '../format';
import { link } from '../links';
import { Badge, Card, Table, Time } from './basics';
import { PauseButton } from './pause';
import { Empty, Failure } from './states';

export function Destinations({ status }: { status: Read<'status'> }): JSX.Element {
  const [error, setError] = useState<Error | null>(null);
  if (status.destinations.length === 0) {
    return (
      <Card title="Destinations">
        <Empty icon={Send} title="No destinations">
          Events are stored and go no further. Add one under <code>destinations</code> in the config.
        </Empty>
      </Card>
    );
  }
  return (
    <Card title="Destinations">
      {error && <Failure error={error} />}
      <Table kind="destinations" columns={['Name', 'Kind', 'State', 'Backlog', 'Pending', 'Retrying', 'Dead', '']}>
        {status.destinations.map(({ name, kind, postgres, paused, secret, lane, limit, backlog, oldestWaitingAt }) => (
          <tr key={name}>
            <td>
              <Link class="name" href={link('/events', { destination: name })}>
                {name}
              </Link>
            </td>
            <td class="muted">{postgres ? `${kind} in ${postgres}` : kind}</td>
            <td>
              <Badge word={paused ? 'paused' : 'active'} />{' '}
              {(secret === 'not-set' || status.secretsNotSet.includes(postgres ?? '')) && (
                <Badge word="no secret" tone="bad" />
              )}{' '}
              {lane === 'side' && <Badge word="side lane" tone="warn" />}{' '}
              {limit && <span class="muted">{describeLimit(limit)}</span>}
            </td>
            <td class="muted">
              {figure(backlog)}
              {oldestWaitingAt && (
                <>
                  , oldest <Time at={oldestWaitingAt} />
                </>
              )}
            </td>
            {['pending', 'retrying', 'dead'].map((state) => {
              const count = status.groups
                .filter((group) => group.destination === name && group.status === state)
                .reduce((total, group) => total + group.count, 0);
              return (
                <td key={state} class="muted">
                  {count > 0 ? (
                    <Link href={link('/events', { destination: name, status: state })}>{figure(count)}</Link>
                  ) : (
                    0
                  )}
                </td>
              );
            })}
            <td class="end">
              <PauseButton
                name={name}
                paused={paused}
                toggle={() => write(paused ? 'resume' : 'pause', { destination: name })}
                onEnd={setError}
              />
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
