import { describeLimit } from '../model/describe-limit';
import { pauseNameOf } from '../model/pauses';
import { shownLimitOf } from './destination-status';
import type { EventDetail } from './events';
import type { Inbox } from './inbox';

/** By destination, what keeps an event's unfinished run from starting as soon as it is due. */
export async function brakesOn(
  { store, config }: Inbox,
  { source, destinations }: EventDetail,
): Promise<Record<string, string>> {
  const open = Object.values(config.destinations).filter(({ name }) =>
    ['pending', 'retrying'].includes(destinations[name]?.status ?? ''),
  );
  if (open.length === 0) return {};
  const { paused, sidelined } = await store.control.pauses();
  const brakes = open.map((destination) => {
    const { name } = destination;
    const limit = shownLimitOf(destination);
    const brake =
      (paused.includes(name) && 'the destination is paused') ||
      (paused.includes(pauseNameOf(source)) && 'the source is paused') ||
      (limit && `limited to ${describeLimit(limit)}`) ||
      (sidelined.includes(name) && 'in the side lane');
    return [name, brake];
  });
  return Object.fromEntries(brakes.filter(([, brake]) => brake));
}
