import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Range } from '../../api';
import { type Read, useRead, write } from '../client';
import { exactTime, figure } from '../format';
import { link } from '../links';
import { Badge, Card, Code, Command, CopyButton, Table, Time, type Tone } from './basics';
import { PauseButton } from './pause';
import { Failure } from './states';

const ENDPOINT_TONES: Readonly<Record<string, Tone>> = { working: 'good', unknown: 'plain' };

export function Sources({ status, range }: { status: Read<'status'>; range: Range }): JSX.Element {
  const traffic = useRead('traffic', { range }, 'slow').data;
  const counts = new Map(Object.entries(traffic?.bySource ?? {}));
  const hasEvents = status.sources.some(({ lastEventAt }) => lastEventAt);
  const isPaused = (source: string): boolean => status.pausedSources.includes(source);
  const [error, setError] = useState<Error | null>(null);
  const hint = (
    <span class="muted">
      Give a provider its URL, or try <Command words={`send ${status.sources[0]?.name}`} />
    </span>
  );
  return (
    <Card title="Sources" aside={!hasEvents && hint}>
      {error && <Failure error={error} />}
      <Table kind="sources" columns={['Name', 'Provider', 'URL', 'Secret', `Events in ${range}`, 'Last event', '']}>
        {status.sources.map(({ name, provider, url, secret, endpoint, ...source }) => (
          <tr key={name}>
            <td>
              <Link class="name" href={link('/events', { source: name })}>
                {name}
              </Link>{' '}
              {isPaused(name) && <Badge word="paused" />}
            </td>
            <td class="muted">{provider}</td>
            <td>
              <Code text={url} /> <CopyButton text={url} label={`Copy the URL of ${name}`} />{' '}
              {endpoint && <Badge word={`endpoint ${endpoint.state}`} tone={ENDPOINT_TONES[endpoint.state] ?? 'bad'} />}
            </td>
            <td>
              <Badge word={secret.replace('-', ' ')} tone={secret === 'not-set' ? 'bad' : 'good'} />
            </td>
            <td>{traffic && figure(counts.get(name) ?? 0)}</td>
            <td class="muted">
              <LastEvent {...source} />
            </td>
            <td class="end">
              <PauseButton
                name={`the source ${name}`}
                paused={isPaused(name)}
                toggle={() => write(isPaused(name) ? 'resume-source' : 'pause-source', { source: name })}
                onEnd={setError}
              />
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function LastEvent({ lastEventAt, quietSince }: { lastEventAt: string | null; quietSince?: string }): JSX.Element {
  if (lastEventAt) return <Time at={lastEventAt} />;
  return <span>{quietSince ? `none since ${exactTime(quietSince)}` : 'none yet'}</span>;
}
