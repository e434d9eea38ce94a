import type { ReconcilerConfig, ReconcilerSource } from '../config/function-configs';
import type { Intake } from '../intake/intake';
import type { Cursor, LostRange, Track } from '../model/cursor';
import type { ApiManners } from '../providers/api/client';
import type { Poller } from '../providers/api/poller';
import type { LambdaSetup } from '../runtime/runtime';
import type { Bookmark } from '../store/bookmark';
import type { Store } from '../store/store';
import type { PollState } from './poll-state';
import { isoRange, withLoss } from './poll-state';

/** What stays the same through one invocation's poll of one source. */
export interface PollJob {
  readonly setup: LambdaSetup<ReconcilerConfig>;
  readonly store: Store;
  readonly intake: Intake;
  readonly source: ReconcilerSource;
  readonly poller: Poller;
  readonly manners: ApiManners;
  readonly track: Track;
  /** Set where an operator reaches back, and wants the early events counted. */
  readonly history?: { readonly sinceMs: number; readonly earlyBeforeMs: number };
  /** Claimed already. */
  readonly bookmark: Bookmark<Cursor>;
  /** An operator waits for this poll, and calls again while it is unfinished. */
  readonly isAsked: boolean;
  /** How far behind the present the window ends. */
  readonly lagMs: number;
  readonly stopAtMs: number;
}

/** Renewed with each page. It is short, so that a poll which was killed holds up no other. */
export const POLL_CLAIM_MS = 4_000;

/** Stores the cursor. The state that it returns is halted if that did not succeed. */
export async function save(job: PollJob, state: PollState, claim: 'keep' | 'release' = 'keep'): Promise<PollState> {
  const { cursor } = state;
  const idleUntilMs = Math.min(job.stopAtMs, Math.max(job.setup.runtime.clock.now(), cursor.notBeforeMs ?? 0));
  try {
    const isSaved = await job.bookmark.save(cursor, claim === 'keep' ? idleUntilMs + POLL_CLAIM_MS : undefined);
    return { ...state, halt: isSaved ? undefined : { kind: 'overtaken' } };
  } catch (error) {
    return { ...state, halt: { kind: 'failed', error } };
  }
}

/** The alarm comes before the cursor moves past the loss: after that, a crash would leave no later poll anything to notice. */
export function noteLoss({ setup, source, track }: PollJob, state: PollState, range: LostRange): PollState {
  const { log, clock } = setup.runtime;
  if (track === 'live') {
    const { from, until } = isoRange(range);
    const detail = `events from ${from} to ${until} can no longer be listed`;
    const metrics = state.lost ? undefined : { HistoryLost: 1 };
    log({ level: 'error', message: 'history-lost', source: source.name, track, from, until, detail, metrics });
  }
  return withLoss(state, range, clock.now());
}
