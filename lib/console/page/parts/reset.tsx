import { useMutation } from '@tanstack/preact-query';
import { RotateCcw } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Read, refresh, write } from '../client';
import { Code, Facts, Version } from './basics';
import { Dialog } from './dialog';
import { Failure } from './states';

type Target = { source: string; object: Read<'object'> };

/** Asks, and then forgets an object's version. */
export function Reset({ source, object }: Target): JSX.Element {
  // The view goes on reading, so the dialog keeps the revision that it asked about.
  const [asked, setAsked] = useState<Target['object']>();
  return (
    <>
      <button type="button" disabled={object.reset} onClick={() => setAsked(object)}>
        <RotateCcw /> Reset
      </button>
      {asked && <Confirm source={source} object={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

function Confirm({ source, object, onClose }: Target & { onClose(): void }): JSX.Element {
  const { id, revision } = object;
  const reset = useMutation({
    mutationFn: () => write('reset', { source, id, revision }),
    onSettled: () => void refresh(),
  });
  return (
    <Dialog title="Forget this object's version?" onClose={onClose}>
      {(close) => (
        <>
          <p class="muted">
            Its next event will be current, even if it is older. Its doubts close, and its state stays.
          </p>
          <Facts facts={{ object: <Code text={id} />, version: <Version {...object} /> }} />
          {reset.error && <Failure error={reset.error} />}
          <div class="actions">
            <button type="button" onClick={close}>
              {reset.isIdle ? 'Cancel' : 'Close'}
            </button>
            {reset.isIdle && (
              <button type="button" class="danger" onClick={() => reset.mutate(undefined, { onSuccess: close })}>
                Reset object
              </button>
            )}
          </div>
        </>
      )}
    </Dialog>
  );
}
