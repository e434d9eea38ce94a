import { pausedFor } from '../model/pauses';
import { type Claim, MAIN_LANE } from '../model/progress';
import type { Runs } from '../model/run';
import type { Item } from './expressions';
import type { Whole } from './format';

/** A claim as it lies in an event's item. Its end is an attribute of its own, which the next worker replaces. */
interface StoredClaim {
  token: string;
  atMs: number;
  running?: string;
  paused?: readonly string[];
  only?: string;
}

const CLAIM_ATTRIBUTE = /^clm(?:_(\w+))?$/;

export function claimAttributesOf(lane: string): { readonly claim: string; readonly until: string } {
  const suffix = lane === MAIN_LANE ? '' : `_${lane}`;
  return { claim: `clm${suffix}`, until: `til${suffix}` };
}

export function encodeClaim({
  token,
  atMs,
  running,
  passedOver,
  only,
}: Omit<Claim, 'lane' | 'untilMs'>): Whole<StoredClaim> {
  return { token, atMs, running, paused: passedOver?.length ? passedOver : undefined, only };
}

export function decodeClaims(item: Item, event: { source: string; runs: Runs }): Whole<Claim>[] {
  return Object.keys(item)
    .sort()
    .flatMap((attribute) => {
      const [isClaim, lane = MAIN_LANE] = CLAIM_ATTRIBUTE.exec(attribute) ?? [];
      if (!isClaim) return [];
      const { token, atMs, running, paused, only } = item[attribute] as StoredClaim;
      const untilMs = Number(item[claimAttributesOf(lane).until] ?? 0);
      return { lane, token, atMs, untilMs, running, passedOver: paused && pausedFor(paused, event), only };
    });
}
