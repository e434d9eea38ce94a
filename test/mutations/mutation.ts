import type { Condition } from '../simulation/checker/conditions';

export interface Edit {
  readonly file: string;
  /** Must occur exactly once in the file. */
  readonly replace: string;
  readonly by: string;
}

export interface Witness {
  readonly file: string;
  readonly name: string;
}

export interface Mutation {
  readonly name: string;
  readonly mistake: string;
  /** What the real source does instead. */
  readonly repair: string;
  readonly edits: readonly Edit[];
  /** The simulation must find each of these broken. */
  readonly breaks: readonly Condition[];
  /** Where it must find that. Without them, it tries seeds. */
  readonly stories?: readonly string[];
  /** A test that must fail as well. Most have none. */
  readonly test?: Witness;
}
