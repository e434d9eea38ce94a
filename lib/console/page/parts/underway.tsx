import { useMutation } from '@tanstack/preact-query';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Result } from '../../plans';
import { type Begun, forget, noteDone, unsent, useBegun, WORDS } from '../actions';
import { LockedError, refresh, StoppedError, useOwn, write } from '../client';
import { counted, figure } from '../format';
import { Action } from './confirm';
import { Failure } from './states';

const BUSY_INTERVAL_MS = 200;
const IDLE_INTERVAL_MS = 3_000;
const TOAST_MS = 5_000;
/** Indexes lag, and the processor needs a moment. */
const SETTLING_MS = 2_000;

/** Each confirmed replay, rerun and discard, on every view, until it has ended well or its end has been read. */
export function Underway(): JSX.Element {
  const [toast, setToast] = useState<{ text: string }>();
  useEffect(() => {
    const timer = toast && setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <div class="underway">
      {useBegun().map((begun) => (
        <OneAction key={begun.id} begun={begun} onWhole={(text) => setToast({ text })} />
      ))}
      <output class="toast">{toast?.text}</output>
    </div>
  );
}

function OneAction({ begun, onWhole }: { begun: Begun; onWhole(summary: string): void }): JSX.Element {
  const { id, request, count, done } = begun;
  const { verb, going, past } = WORDS[request.action];
  const { result, error, isLost, isReachable, carryOn } = useCourse(begun);
  useEffect(() => {
    if (result?.changed !== count) return;
    onWhole(`${past} ${counted(count, 'event')}`);
    forget(id);
  }, [result]);

  const all = counted(count, 'event');
  const onDismiss = (): void => forget(id);
  const goOn = (
    <Action request={request} onSettled={onDismiss} isPrimary>
      Preview the rest
    </Action>
  );
  if (result && result.changed < count) {
    return (
      <Panel
        title={`${past} ${figure(result.changed)} of ${all}`}
        onDismiss={onDismiss}
        action={result.busy > 0 && goOn}
      >
        {result.shortfall && <p>{result.shortfall}</p>}
        {result.busy > 0 && <p>A running handler held {counted(result.busy, 'event')}.</p>}
      </Panel>
    );
  }
  if (isLost && !error) {
    return (
      <Panel
        title={`${verb} stopped after ${figure(done)} of ${all}`}
        onDismiss={onDismiss}
        action={isReachable && goOn}
      >
        <p>
          That is the last count from before the console or the inbox stopped, so more of them, or all, may be through.
          What was done stays done. {!isReachable && 'Start it again, and you can go on from here.'}
        </p>
      </Panel>
    );
  }
  if (error) {
    const again = (
      <button type="button" class="primary" onClick={carryOn}>
        Continue
      </button>
    );
    return (
      <Panel title={`${verb} of ${all}`} onDismiss={onDismiss} action={isLost ? goOn : again}>
        <Failure error={error} />
      </Panel>
    );
  }
  return (
    <Panel title={`${going}: ${figure(done)} of ${all}`}>
      <progress aria-label="Progress" value={done} max={count} />
    </Panel>
  );
}

interface Course {
  readonly result?: Result;
  /** It has stopped, and `carryOn` takes it up there. */
  readonly error?: Error;
  /** The process that knew of it is gone, or cannot be asked. */
  readonly isLost: boolean;
  readonly isReachable: boolean;
  carryOn(): void;
}

/** The tab that confirmed an action hears of its end in the reply. After a reload, only asking tells. */
function useCourse({ id }: Begun): Course {
  const apply = useMutation({
    mutationFn: () => write('apply', { id }),
    onSettled: () => progress.refetch().then(() => undefined),
  });
  const [isOver, setOver] = useState(false);
  const progress = useOwn('progress', { id }, isOver ? IDLE_INTERVAL_MS : BUSY_INTERVAL_MS);
  useEffect(() => {
    if (unsent.delete(id)) apply.mutate();
  }, []);
  useEffect(() => {
    if (progress.data) noteDone(id, progress.data.done);
  }, [progress.data?.done]);

  const isSending = apply.isPending || unsent.has(id);
  const isReachable = !isSilence(progress.error);
  const isLost = !isSending && (progress.data === null || !isReachable);
  const result = apply.data ?? progress.data?.result;
  // The reply also says why a new sign-in has not helped, or that the preview has expired.
  const refusal = apply.error && !isSilence(apply.error) ? apply.error : undefined;
  const stop = progress.data ? progress.data.error : refusal?.message;
  const error = isSending || stop === undefined ? undefined : (refusal ?? new Error(stop));
  const hasEnded = Boolean(result || error || isLost);
  useEffect(() => {
    setOver(hasEnded);
    if (!hasEnded) return;
    void refresh();
    setTimeout(refresh, SETTLING_MS);
  }, [hasEnded]);
  return { result, error, isLost, isReachable, carryOn: () => apply.mutate() };
}

function isSilence(error: Error | null): boolean {
  return error instanceof StoppedError || error instanceof LockedError;
}

function Panel(props: { title: string; action?: ComponentChildren; onDismiss?(): void; children: ComponentChildren }) {
  return (
    <dialog open aria-label={props.title}>
      <h2 aria-live={props.onDismiss ? 'polite' : 'off'}>{props.title}</h2>
      {props.children}
      {props.onDismiss && (
        <div class="actions">
          <button type="button" onClick={props.onDismiss}>
            Close
          </button>
          {props.action}
        </div>
      )}
    </dialog>
  );
}
