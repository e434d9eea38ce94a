import type { IntakeConfig, IntakeSource } from '../config/function-configs';
import { isUnjudged, keeps, subscribes } from '../intake/routing';
import type { IncomingEvent } from '../model/event';

/** The destinations that would run, if this event were stored now. */
export function takersOf(config: IntakeConfig, source: IntakeSource, event: IncomingEvent, nowMs: number): string[] {
  if (!keeps(source, event) || isUnjudged(source, event)) return [];
  return Object.values(config.destinations)
    .filter((destination) => subscribes(destination, source.name, event, event.occurredAtMs ?? nowMs))
    .map(({ name }) => name);
}
