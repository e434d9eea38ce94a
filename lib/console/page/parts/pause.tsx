import { Pause, Play } from 'lucide-preact';
import type { JSX } from 'preact';

export function PauseButton({
  name,
  paused,
  onClick,
}: {
  name: string;
  paused: boolean;
  onClick(): void;
}): JSX.Element {
  return (
    <button type="button" class="pause" aria-label={`${paused ? 'Resume' : 'Pause'} ${name}`} onClick={onClick}>
      {paused ? <Play /> : <Pause />} {paused ? 'Resume' : 'Pause'}
    </button>
  );
}
