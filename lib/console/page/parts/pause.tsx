import { useMutation } from '@tanstack/preact-query';
import { Pause, Play } from 'lucide-preact';
import type { JSX } from 'preact';
import { refresh } from '../client';

/** The button turns into its opposite, so it takes no second click for this long. */
const REST_MS = 1_000;

export function PauseButton(props: {
  name: string;
  paused: boolean;
  toggle(): Promise<unknown>;
  onEnd(error: Error | null): void;
}): JSX.Element {
  const { name, paused } = props;
  const { mutate, isPending } = useMutation({
    mutationFn: () => props.toggle(),
    onSettled(_, error) {
      props.onEnd(error);
      return Promise.all([refresh(), new Promise((resolve) => setTimeout(resolve, REST_MS))]);
    },
  });
  const verb = paused ? 'Resume' : 'Pause';
  return (
    <button
      type="button"
      class="pause"
      aria-label={`${verb} ${name}`}
      aria-disabled={isPending}
      onClick={() => isPending || mutate()}
    >
      {paused ? <Play /> : <Pause />} {verb}
    </button>
  );
}
