import type { IncomingEvent } from '../../model/event';
import { matchesAny } from '../../model/pattern';
import { readText, type Scope } from '../../template/fields';
import type { Condition } from '../../template/template';
import type { EventFields } from '../definition/definition';

export function readMode({ modes }: EventFields, scope: Scope): IncomingEvent['mode'] {
  if (!modes) return undefined;
  if (isMarked(modes.test, scope)) return 'test';
  const isLive = modes.live ? isMarked(modes.live, scope) : scope.payload !== undefined;
  return isLive ? 'live' : undefined;
}

function isMarked(mark: Condition, scope: Scope): boolean {
  return Object.entries(mark).every(([field, pattern]) => {
    const text = readText([field], scope);
    return text !== undefined && (pattern === true || matchesAny([pattern], text));
  });
}
