import { Eraser, History } from 'lucide-preact';
import { Fragment, type JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import { type Read, useRead } from '../client';
import { visible } from '../format';
import { eventLink, link, useParams } from '../links';
import { Badge, Card, Code, Heading, Time, Version } from '../parts/basics';
import { Changes } from '../parts/changes';
import { Json } from '../parts/json';
import { Reset } from '../parts/reset';
import { Empty, Loaded } from '../parts/states';
import { Unread } from '../parts/unread';

type Detail = Read<'object'>;
type Entry = Detail['timeline'][number];
type Gap = Extract<Detail['doubts'][number], { kind: 'gap' }>;

/** Each comparison reads a body, so older ones wait to be asked for. */
const FIRST_COMPARED = 6;

export function ObjectView(): JSX.Element {
  const { source = '', id = '' } = useParams().params;
  const query = useRead('object', { source, id }, 'slow');
  if (query.error && !query.data) return <Unread title="Object" id={id} query={query} />;
  return (
    <Loaded query={query}>
      {(object) => (
        <>
          <Heading
            title={object.id}
            note={
              <>
                {object.deleted && <Badge word="deleted" />}
                {object.doubts.length > 0 && <Badge word="in doubt" tone="warn" />}
                {object.reset && <Badge word="reset" tone="warn" />}
                <span>
                  {source} · version <Version {...object} /> · revision {object.revision}
                </span>
              </>
            }
          >
            <Link href={link('/events', { source, object: object.id })}>List its events</Link>
            <Reset source={source} object={object} />
          </Heading>
          <div class="columns object">
            <Card title="Versions" aside={<span class="muted">Highest first</span>}>
              <Timeline source={source} object={object} />
            </Card>
            <Card title="Latest state">
              {object.state === null ? <Empty icon={Eraser} title="Erased" /> : <Json value={object.state} />}
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}

function Timeline({ source, object }: { source: string; object: Detail }): JSX.Element {
  const entries = object.timeline.toReversed();
  const gaps = object.doubts.filter((doubt) => doubt.kind === 'gap').toReversed();
  const tie = object.doubts.find((doubt) => doubt.kind === 'tie');
  const future = object.doubts.find((doubt) => doubt.kind === 'future');
  // A gap goes above the highest version below it, or last where those events have expired.
  const places = gaps.map((gap) => entries.find(({ version }) => isBelow(version, gap)));
  const gapsAbove = (entry: Entry | undefined): JSX.Element[] =>
    gaps.filter((_, index) => places[index] === entry).map((gap) => <Missing key={gap.from} gap={gap} />);
  return (
    <>
      {tie && (
        <p class="notice">
          Version <Version {...object} /> came more than once, and nothing says which is last. With <code>refetch</code>
          , the inbox asks the provider.
        </p>
      )}
      {future && (
        <p class="notice">
          <Link href={eventLink(source, future.event)}>{visible(future.event)}</Link> has the version{' '}
          <Version
            version={future.version}
            versionAt={object.timeline.find(({ id }) => id === future.event)?.versionAt}
          />
          , far beyond its receipt. It counts as older than the other events, though it may not be.
        </p>
      )}
      {object.reset && <p class="notice">Its version has been forgotten, so its next event will be current.</p>}
      <ol class="timeline">
        {entries.map((entry, index) => (
          <Fragment key={entry.id}>
            {gapsAbove(entry)}
            <Step source={source} entry={entry} below={entries[index + 1]} isRecent={index < FIRST_COMPARED} />
          </Fragment>
        ))}
        {gapsAbove(undefined)}
      </ol>
      {entries.length === 0 && (
        <Empty icon={History} title="No events are kept">
          An object's state outlives its events.
        </Empty>
      )}
      {object.isCut && (
        <footer class="muted">
          Only {entries.length} of its events are shown: the highest, and the last to arrive.
        </footer>
      )}
    </>
  );
}

function Step(props: { source: string; entry: Entry; below?: Entry; isRecent: boolean }): JSX.Element {
  const { source, entry, below, isRecent } = props;
  const [isAskedFor, setAskedFor] = useState(false);
  return (
    <li class={entry.isLatest ? 'good' : entry.isTied ? 'warn' : 'plain'}>
      <header>
        <b>
          <Version {...entry} />
        </b>
        <Link class="row-link" href={eventLink(source, entry.id)}>
          {visible(entry.type)}
        </Link>
        {entry.isLatest && <Badge word="latest" />}
        {entry.isTied && <Badge word="tie" />}
        {entry.outcome === 'stale' && <Badge word="stale" />}
        {entry.deleted && <Badge word="deleted" />}
        {entry.status !== 'done' && <Badge word={entry.status} />}
        <span class="came">
          came <Time at={entry.receivedAt} isExact />
        </span>
      </header>
      <small>
        <Code text={entry.id} />
        {entry.origin === 'reconcile' && ' · by reconciliation'}
        {entry.outcome === 'stale' && ' · a higher version was known when it last ran'}
      </small>
      {below &&
        (isRecent || isAskedFor ? (
          <Changes source={source} from={below} to={entry} />
        ) : (
          <button type="button" onClick={() => setAskedFor(true)}>
            Show changes
          </button>
        ))}
    </li>
  );
}

function Missing({ gap: { from, to } }: { gap: Gap }): JSX.Element {
  return (
    <li class="warn missing">
      <header>
        <b class="code">{from === to ? from : `${from}–${to}`}</b>
        <span class="muted">Not received</span>
        <Badge word="gap" />
      </header>
    </li>
  );
}

function isBelow(version: string, gap: Gap): boolean {
  return /^\d+$/.test(version) && BigInt(version) < BigInt(gap.from);
}
