import type { ProcessorConfig } from '../config/function-configs';
import { isClaimed, keepingAbandonedAttempts, mapRuns } from '../model/progress';
import { revive } from '../model/run';
import { scheduleOf } from '../model/schedule';
import type { LambdaSetup } from '../runtime/runtime';
import type { Store } from '../store/store';

/**
 * SQS redrives only messages that it moved itself, so a dead letter is failed until it reaches the DLQ.
 * When its token comes back under another message id, someone has redriven it.
 */
export async function handleDeadLetter(
  { config, runtime }: LambdaSetup<ProcessorConfig>,
  store: Store,
  letter: { readonly key: string; readonly token: string; readonly messageId: string },
): Promise<'delete' | 'fail' | 'busy'> {
  const event = await store.events.noteLetter(letter.key, letter.token, letter.messageId);
  if (event?.letter?.token !== letter.token) return 'delete';
  if (event.letter.messageId === letter.messageId) return 'fail';

  const nowMs = runtime.clock.now();
  if (isClaimed(event, nowMs)) return 'busy';
  const runs = mapRuns(event.runs, (run) => (run.status === 'dead' ? revive(run, nowMs) : run));
  // The sweep sends the nudge, which brings the event back to its object's group.
  const schedule = scheduleOf(runs, { nowMs, retentionMs: config.retentionMs });
  const progress = keepingAbandonedAttempts(event, { ...event, runs });
  if ((await store.progress.save(event, { progress, schedule })) === 'lost') return 'busy';
  runtime.log({ level: 'info', message: 'redriven', source: event.source, eventId: event.id, type: event.type });
  return 'delete';
}
