import { stripVTControlCharacters } from 'node:util';
import { labelOf } from '../simulation/checker/conditions';
import { STORIES } from '../simulation/stories';
import { runSeed } from '../simulation/storm';
import { Copy, type TestResult } from './copy';
import { editedFiles } from './edits';
import type { Finding } from './first-failure';
import type { Mutation } from './mutation';
import { requireCompiles } from './type-check';

export type Verdict = { readonly mutation: Mutation } & (
  | { readonly kind: 'caught'; readonly findings: readonly Finding[]; readonly assertion?: string }
  | { readonly kind: 'survived' | 'error'; readonly why: string }
);

/** Tries each mutation in turn. The caller may stop at any one. */
export async function* tryMutations(mutations: readonly Mutation[]): AsyncGenerator<Verdict> {
  const copy = new Copy();
  try {
    const tests = mutations.flatMap(({ test }) => test ?? []);
    const failed = tests.length > 0 && (await copy.test(tests)).find(({ status }) => status !== 'passed');
    if (failed) throw new Error(`"${failed.fullName}" fails without any mutation\n${failed.failureMessages[0]}`);
    for (const mutation of mutations) {
      yield await tryOne(copy, mutation).catch((error): Verdict => ({ mutation, kind: 'error', why: error.message }));
    }
  } finally {
    copy.remove();
  }
}

async function tryOne(copy: Copy, mutation: Mutation): Promise<Verdict> {
  const { name, edits, breaks, test } = mutation;
  const files = editedFiles(edits);
  requireCompiles(files);
  const [found, [result]] = await copy.withFiles(
    files,
    async () => [await copy.simulate(name), test ? await copy.test([test]) : []] as const,
  );
  if (result?.status === 'passed') return { mutation, kind: 'survived', why: `"${result.fullName}" still passes` };
  const conditions = found.map(({ condition }) => condition);
  const held = breaks.filter((condition) => !conditions.includes(condition));
  if (held.length > 0)
    return { mutation, kind: 'survived', why: `the simulation found [${conditions}] broken, and not [${held}]` };

  const findings = found.filter(({ condition }) => breaks.includes(condition));
  for (const finding of findings) await requireSound(finding);
  return { mutation, kind: 'caught', findings, assertion: result && failedAssertion(result) };
}

/** The runs that have passed on the real source. */
const sound = new Set<Finding['run']>();

async function requireSound(finding: Finding): Promise<void> {
  const { run } = finding;
  if (sound.has(run)) return;
  const { failure } = await (typeof run === 'string' ? STORIES[run]() : runSeed(run));
  if (failure) throw new Error(`${nameOf(finding)} fails without the mutation too: ${failure.message}`);
  sound.add(run);
}

function failedAssertion({ failureDetails, failureMessages }: TestResult): string {
  const message = failureDetails[0]?.matcherResult?.message;
  if (message === undefined) throw new Error(`its test failed, but not on an assertion: ${failureMessages[0]}`);
  return stripVTControlCharacters(message);
}

export function describeFinding(finding: Finding): string {
  return `${labelOf(finding.condition)} in ${nameOf(finding)}: ${finding.message}`;
}

function nameOf({ run }: Finding): string {
  return `${typeof run === 'string' ? 'story' : 'seed'} ${run}`;
}
