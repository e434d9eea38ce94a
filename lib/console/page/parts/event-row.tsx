import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { parseObjectId } from '../../../model/object-id';
import type { Read } from '../client';
import { visible } from '../format';
import { eventLink, objectLink } from '../links';
import { Badge, Code, Time, toneOf } from './basics';

export function EventRow({ row }: { row: Read<'events'>[number] }): JSX.Element {
  const { source, id, objectId, outcome } = row;
  // The tenant has its place under the object, and would crowd the id out.
  const ownId = row.tenant && id.startsWith(`${row.tenant}:`) ? `…${id.slice(row.tenant.length)}` : id;
  const object = parseObjectId(objectId ?? '');
  return (
    <tr>
      <td>
        <Badge word={row.status} />
      </td>
      <td>
        <Link class="row-link" href={eventLink(source, id)}>
          {visible(row.type)}
        </Link>
        <small>
          <Code text={ownId} />
        </small>
      </td>
      <td>
        {source}
        {row.origin === 'reconcile' && <small>{row.madeUp ? 'made up from the API' : 'by reconciliation'}</small>}
        {row.copyOf !== null && <small>a copy</small>}
        {row.skipReason !== null && <small>a test, skipped</small>}
      </td>
      <td>
        {objectId !== null && (
          <div class="beside">
            <Link href={objectLink(source, objectId)} title={visible(objectId)}>
              <Code text={object.id} />
            </Link>
            {outcome && outcome !== 'current' && <Badge word={outcome} />}
          </div>
        )}
        <small>{visible([object.kind, row.tenant].filter(Boolean).join(' · '))}</small>
      </td>
      <td>
        {Object.entries(row.destinations).map(([name, status]) => (
          <span key={name} class={`dot ${toneOf(status)}`} title={status}>
            {name}
            <span class="unseen"> {status}</span>
          </span>
        ))}
        {row.error && (
          <small class="error">
            <Code text={visible(row.error)} />
          </small>
        )}
      </td>
      <td class="muted">
        <Time at={row.receivedAt} isExact />
      </td>
    </tr>
  );
}
