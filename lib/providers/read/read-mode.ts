import type { IncomingEvent } from '../../model/event';
import type { Scope } from '../../template/fields';
import { fits } from '../../template/template';
import type { EventFields } from '../definition/definition';

export function readMode({ modes }: EventFields, scope: Scope): IncomingEvent['mode'] {
  if (!modes) return undefined;
  if (fits(modes.test, scope)) return 'test';
  const isLive = modes.live ? fits(modes.live, scope) : scope.payload !== undefined;
  return isLive ? 'live' : undefined;
}
