import { createHash } from 'node:crypto';
import { withoutThreads } from '../../virtual-aws/host';
import { Violation, type World } from '../../virtual-aws/world';
import type { Condition } from './checker/conditions';

export interface Outcome {
  /** What ended the run early. */
  readonly failure?: { readonly condition: Condition | 'program'; readonly message: string };
  /** Several only in a world that goes on. */
  readonly broken: Readonly<Partial<Record<Condition, string>>>;
  readonly trace: readonly string[];
  /** Of the trace. Two runs of one seed have the same. */
  readonly digest: string;
  readonly counts: Readonly<Record<string, number>>;
}

/** Several times what the longest run makes. Broken code could keep a story waiting for ever. */
const MAX_CALLS = 60_000;

/** Plays a story to its end, or to its failure. Only one may run at a time. */
export async function outcomeOf(world: World, story: () => Promise<void>): Promise<Outcome> {
  world.maxCalls = MAX_CALLS;
  const failure = await withoutThreads(() => world.play(story)).then(
    () => undefined,
    (error): Outcome['failure'] =>
      error instanceof Violation
        ? { condition: error.condition as Condition, message: error.message }
        : { condition: 'program', message: String((error as Error).stack) },
  );
  const { trace, counts, broken } = world;
  return {
    failure,
    broken,
    trace,
    counts,
    digest: createHash('sha256').update(trace.join('\n')).digest('hex').slice(0, 12),
  };
}
