import { code, table } from '../../scripts/markdown';
import { MUTATIONS } from '../mutations/mutations';
import { describeFinding, tryMutations } from '../mutations/trial';

export async function mutationSections(): Promise<Record<string, string>> {
  const rows: string[][] = [];
  for await (const verdict of tryMutations(MUTATIONS)) {
    const { name, mistake, repair, edits, test } = verdict.mutation;
    if (verdict.kind !== 'caught') throw new Error(`${name}: ${verdict.why}`);
    rows.push([
      `${mistake}: ${code(name)}`,
      verdict.findings.map(describeFinding).join('<br>'),
      test ? `${code(test.file)}: ${test.name}` : '',
      `[${repair}](../${edits[0].file})`,
    ]);
  }
  return { mutations: table(['Mutation', 'What the simulation reports', 'The test that also fails', 'Repair'], rows) };
}
