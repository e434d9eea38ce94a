import { ShieldCheck } from 'lucide-preact';
import type { JSX } from 'preact';
import { type Read, useRead } from '../client';
import { visible } from '../format';
import { useParams } from '../links';
import { Badge, Card, Choice, Code, Heading, RANGES, rangeOf, Select, Table, Time } from '../parts/basics';
import { Empty, Loaded } from '../parts/states';

const LIMIT = 200;

const CAUSES: Readonly<Record<string, string>> = {
  mismatch: 'Wrong signature',
  missing: 'No signature',
  malformed: 'Malformed signature',
  stale: 'Signed too long ago',
  future: 'Signed in the future',
  address: 'Address not allowed',
  'too-large': 'Too large',
  'unknown-source': 'Unknown source',
  'removed-source': 'Removed source',
  'unknown-tenant': 'Unknown tenant',
  'removed-tenant': 'Removed tenant',
  'too-many-unknown-tenants': 'Too many unknown tenants',
  'secret-not-set': 'Secret not set',
  'secret-unusable': 'Secret unusable',
  'secret-unreadable': 'Secret unreadable',
  'not-stored': 'Could not be stored',
  fault: 'Fault in the inbox',
};

export function RefusalsView({ about }: { about: Read<'about'> }): JSX.Element {
  const { params, change } = useParams();
  const { source } = params;
  const range = rangeOf(params.range);
  const refusals = useRead('refusals', { source, range, limit: LIMIT }, 'slow');
  return (
    <>
      <Heading title="Refused requests" note="From the ingest log. Their bodies are never kept.">
        <Select label="Source" values={about.sources} value={source} onChange={(source) => change({ source })} />
        <Choice values={RANGES} value={range} onChange={(range) => change({ range })} />
      </Heading>
      <Card>
        <Loaded query={refusals}>
          {(rows) =>
            rows.length === 0 ? (
              <Empty icon={ShieldCheck} title={`Nothing was refused in the last ${range}`}>
                A request with a wrong signature, an unknown source or no secret to check it appears here with its
                cause.
              </Empty>
            ) : (
              <>
                <Table kind="refusals" columns={['Reply', 'Cause', 'Source', 'From', 'Time']}>
                  {rows.map(({ at, source, tenant, status, reason, detail, fix, ip }, index) => (
                    <tr key={index}>
                      <td>
                        <Badge word={String(status)} tone={status >= 500 ? 'bad' : 'warn'} />
                      </td>
                      <td>
                        <b>{CAUSES[reason] ?? reason}</b>
                        <small>{visible(detail)}</small>
                        {fix && <small class="hint">If it was the provider's: {visible(fix)}</small>}
                      </td>
                      <td>
                        {source}
                        {tenant && <small>{visible(tenant)}</small>}
                      </td>
                      <td class="muted">
                        <Code text={ip} />
                      </td>
                      <td class="muted">
                        <Time at={at} isExact />
                      </td>
                    </tr>
                  ))}
                </Table>
                {rows.length === LIMIT && <footer class="muted">The newest {LIMIT}</footer>}
              </>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
