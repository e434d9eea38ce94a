import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { type ReadInput, useRead } from '../client';
import { objectLink } from '../links';
import { Badge, Card, Code, Table, Version } from './basics';

/** A customer's objects, which outlive their events. It shows nothing where there are none. */
export function SubjectObjects(query: ReadInput<'subject-objects'>): JSX.Element | null {
  const { data } = useRead('subject-objects', query, 'slow');
  if (!data?.objects.length) return null;
  return (
    <Card title="Objects of this subject">
      <Table kind="objects" columns={['Object', 'Source', 'Version']}>
        {data.objects.map(({ source, id, version, versionAt, deleted, hasState }) => (
          <tr key={`${source} ${id}`}>
            <td>
              <div class="beside">
                <Link href={objectLink(source, id)}>
                  <Code text={id} />
                </Link>
                {(deleted || !hasState) && <Badge word={deleted ? 'deleted' : 'erased'} />}
              </div>
            </td>
            <td>{source}</td>
            <td class="muted">
              <Version version={version} versionAt={versionAt} />
            </td>
          </tr>
        ))}
      </Table>
      {data.isCut && <footer class="muted">The first {data.objects.length}</footer>}
    </Card>
  );
}
