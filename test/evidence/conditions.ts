import { code, table } from '../../scripts/markdown';
import { MUTATIONS } from '../mutations/mutations';
import { CONDITIONS, type Condition } from '../simulation/checker/conditions';

export function conditionSections(): Record<string, string> {
  const rows = Object.entries(CONDITIONS).flatMap(([topic, conditions]) =>
    Object.entries(conditions).map(([name, sentence]) => {
      const mutations = MUTATIONS.filter(({ breaks }) => breaks.includes(name as Condition));
      if (mutations.length === 0) throw new Error(`no mutation breaks ${name}`);
      return [topic, code(name), sentence, mutations.map((mutation) => code(mutation.name)).join(', ')];
    }),
  );
  return { conditions: table(['Promise', 'Condition', 'What must hold', 'Mutations that it catches'], rows) };
}
