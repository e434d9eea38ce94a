import type { UseQueryResult } from '@tanstack/preact-query';
import type { JSX } from 'preact';
import { useLocation } from 'wouter-preact';
import type { Range } from '../../api';
import { type Read, useRead } from '../client';
import { exactTime, figure } from '../format';
import { link, useParams } from '../links';
import { Attention } from '../parts/attention';
import { Card, Choice, Heading, RANGES, rangeOf } from '../parts/basics';
import { type Bar, Chart } from '../parts/chart';
import { Destinations } from '../parts/destinations';
import { Sources } from '../parts/sources';
import { Loaded } from '../parts/states';

const MAX_REFUSALS = 1_000;
const NO_REFUSALS: Read<'refusals'> = [];

export function Overview(): JSX.Element {
  const { params, change } = useParams();
  const range = rangeOf(params.range);
  const status = useRead('status', {}, 'slow');
  const refusals = useRead('refusals', { range, limit: MAX_REFUSALS }, 'slow');
  return (
    <>
      <Heading title="Overview">
        <Choice values={RANGES} value={range} onChange={(range) => change({ range })} />
      </Heading>
      <Loaded query={status}>
        {(status) => (
          <>
            <div class="columns overview">
              <Traffic range={range} refusals={refusals} />
              <Attention status={status} refusals={refusals} />
            </div>
            <Sources status={status} range={range} />
            <Destinations status={status} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Traffic({ range, refusals }: { range: Range; refusals: UseQueryResult<Read<'refusals'>> }): JSX.Element {
  const [, navigate] = useLocation();
  const traffic = useRead('traffic', { range }, 'slow');
  const open = ({ startMs, endMs, finished, unfinished, dead, refused }: Bar): void => {
    const times = { since: new Date(startMs).toISOString(), until: new Date(endMs - 1).toISOString() };
    navigate(refused > 0 && finished + unfinished + dead === 0 ? link('/refusals', { range }) : link('/events', times));
  };
  const limits = [
    traffic.data?.countedSince && `Events before ${exactTime(traffic.data.countedSince)} are not counted.`,
    refusals.data?.length === MAX_REFUSALS && `Only the newest ${figure(MAX_REFUSALS)} refusals are counted.`,
    refusals.error && 'Refusals could not be read.',
  ];
  return (
    <Card title="Traffic" aside={<span class="muted">{limits.filter(Boolean).join(' ')}</span>}>
      <Loaded query={traffic}>
        {(traffic) => <Chart traffic={traffic} refusals={refusals.data ?? NO_REFUSALS} onPick={open} />}
      </Loaded>
    </Card>
  );
}
