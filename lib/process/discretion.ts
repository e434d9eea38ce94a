import { REFRESHED_TYPE } from '../model/event';
import type { Run } from '../model/run';
import { secretFieldsOf } from '../providers/definition/inspect';
import { withoutEchoes } from '../providers/read/echoes';
import { parentIn } from '../template/parent';
import { parsePayload } from '../template/payload';
import type { Worker, WorkerTurn } from './worker';

export type Mask = (text: string) => string;

/** Masks the credentials that a destination was given, in an error or a reply that may quote them. */
export function maskFor({ setup }: Worker, { event, prepared }: WorkerTurn): Mask {
  const provider = setup.config.sources[event.source]?.provider;
  return (text) => {
    // Most providers have none, and then the body need not be parsed again.
    if (!provider || !prepared || secretFieldsOf(provider).length === 0) return text;
    const { content, object } = prepared;
    const body = parsePayload(content.body, event.format);
    // The latest state may be another event's.
    const states = [object?.state, event.type === REFRESHED_TYPE ? body : undefined];
    return withoutEchoes(text, provider, { body, parent: parentIn(content.context?.wrappers), states });
  };
}

/** The run, with its latest attempt masked. */
export function discreet(run: Run, mask: Mask): Run {
  const { history = [] } = run;
  const latest = history.at(-1);
  if (!latest || (latest.error ?? latest.reply) === undefined) return run;
  const masked = { ...latest, error: latest.error && mask(latest.error), reply: latest.reply && mask(latest.reply) };
  return { ...run, history: [...history.slice(0, -1), masked] };
}
