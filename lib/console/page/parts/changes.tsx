import type { JSX } from 'preact';
import { useRead } from '../client';
import { counted, visible } from '../format';
import { Failure, Loading } from './states';

interface Side {
  readonly id: string;
  readonly erased: boolean;
}

const ERASED = <p class="muted">One of the two was erased.</p>;

/** What differs between the states that two events of one object gave. It is read once, and an erasure may follow. */
export function Changes({ source, from, to }: { source: string; from: Side; to: Side }): JSX.Element {
  return from.erased || to.erased ? ERASED : <Differences source={source} fromId={from.id} toId={to.id} />;
}

function Differences(input: { source: string; fromId: string; toId: string }): JSX.Element {
  const { data, error } = useRead('changes', input);
  if (error) return <Failure error={error} />;
  if (data === undefined) return <Loading />;
  if (data === null) return ERASED;
  const { changes, count } = data;
  if (count === 0) return <p class="muted">Nothing changed.</p>;
  return (
    <ul class="changes">
      {changes.map(({ path, from, to }) => (
        <li key={JSON.stringify(path)}>
          <span>{visible(path.join('.'))}</span>
          <span>
            {from && <del>{visible(from)}</del>}
            {from && to && ' → '}
            {to && <ins>{visible(to)}</ins>}
          </span>
        </li>
      ))}
      {count > changes.length && <li>and {counted(count - changes.length, 'other')}</li>}
    </ul>
  );
}
