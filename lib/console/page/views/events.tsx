import { Inbox, RotateCcw, SearchX, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { type Read, type ReadInput, useRead } from '../client';
import { counted, visible } from '../format';
import { link, type Params, useParams } from '../links';
import { Card, Command, Heading, Table } from '../parts/basics';
import { Action } from '../parts/confirm';
import { EventRow } from '../parts/event-row';
import { Filters } from '../parts/filters';
import { Empty, Loaded } from '../parts/states';
import { SubjectObjects } from '../parts/subject-objects';

type Filter = ReadInput<'no-match'>;

const FILTERS = [
  'q',
  'source',
  'status',
  'destination',
  'type',
  'error',
  'group',
  'tenant',
  'subject',
  'object',
  'since',
  'until',
];
const PAGE_SIZES = [50, 200, 1_000] as const;

const LIVE = { from: undefined, rows: undefined };

export function EventsView({ about }: { about: Read<'about'> }): JSX.Element {
  const { params, change, adjust } = useParams();
  const filter: Filter = Object.fromEntries(FILTERS.flatMap((name) => (params[name] ? [[name, params[name]]] : [])));
  const { q, ...bulkFilter } = filter;
  const subject = filter.subject ?? q?.trim();
  const narrow = (changes: Params): void => change({ ...changes, ...LIVE });

  // A list that is held starts at one row, so that it is the same list when the reader comes back to it.
  const { from } = params;
  const size = PAGE_SIZES.find((size) => String(size) === params.rows) ?? PAGE_SIZES[0];
  const nextSize = PAGE_SIZES.find((other) => other > size);
  const events = useRead('events', { ...filter, from, limit: size + 1 }, from ? 'once' : 'live');
  const held = { from: from ?? events.data?.[0]?.position ?? String(Date.now()) };

  return (
    <>
      <Heading title="Events">
        {!q && filter.status && filter.status !== 'done' && (
          <>
            <Action request={{ action: 'replay', ...bulkFilter }}>
              <RotateCcw /> Replay matching
            </Action>
            {filter.status !== 'discarded' && (
              <Action request={{ action: 'discard', ...bulkFilter }}>
                <Trash2 /> Discard matching
              </Action>
            )}
          </>
        )}
        <button type="button" class="live good" aria-pressed={!from} onClick={() => adjust(from ? LIVE : held)}>
          Live
        </button>
      </Heading>
      <Filters about={about} params={params} onChange={narrow} />
      <Card>
        <Loaded query={events}>
          {(found) => {
            const [rows, next] = [found.slice(0, size), found[size]];
            if (rows.length === 0 && Object.keys(filter).length === 0)
              return <NoEvents sample={about.sample} isHeld={from !== undefined} />;
            if (rows.length === 0) return <NoMatch filter={filter} onChange={narrow} />;
            return (
              <>
                <Table kind="events" columns={['Status', 'Event', 'Source', 'Object', 'Destinations', 'Received']}>
                  {rows.map((row) => (
                    <EventRow key={row.position} row={row} />
                  ))}
                </Table>
                <footer>
                  <span class="muted">
                    {next && !from && 'The newest '}
                    {counted(rows.length, 'event')}
                  </span>
                  {next && nextSize && (
                    <button type="button" onClick={() => adjust({ ...held, rows: String(nextSize) })}>
                      Show more
                    </button>
                  )}
                  {next && !nextSize && (
                    <Link href={link('/events', { ...params, from: next.position })}>Older events</Link>
                  )}
                </footer>
              </>
            );
          }}
        </Loaded>
      </Card>
      {subject && <SubjectObjects subject={subject} source={filter.source} tenant={filter.tenant} />}
    </>
  );
}

function NoMatch({ filter, onChange }: { filter: Filter; onChange(changes: Params): void }): JSX.Element {
  const { reasons = [], betterType, isUnknownId } = useRead('no-match', filter, 'slow').data ?? {};
  return (
    <Empty icon={SearchX} title="No event matches">
      {reasons.map((reason) => (
        <span key={reason} class="line">
          {visible(reason)}
        </span>
      ))}
      {isUnknownId && (
        <span class="line">
          A request that was <Link href="/refusals">refused</Link>, or that config filters out, leaves no event.
        </span>
      )}
      <span class="actions">
        {betterType && (
          <button type="button" onClick={() => onChange({ type: betterType })}>
            Show {visible(betterType)}
          </button>
        )}
        <Link href="/events">Clear the filters</Link>
      </span>
    </Empty>
  );
}

function NoEvents({ sample, isHeld }: { sample: string; isHeld: boolean }): JSX.Element {
  if (isHeld) {
    return (
      <Empty icon={Inbox} title="No events up to here">
        This list is held. Choose Live to see what has come since.
      </Empty>
    );
  }
  return (
    <Empty icon={Inbox} title="No events yet">
      They appear here as they arrive. To send a signed sample, run <Command words={sample} />
    </Empty>
  );
}
