// `npm run mutations` tries them. This tells whoever moves the code at once.
import { CONDITION_NAMES } from '../simulation/checker/conditions';
import { checksInSource } from './checks';
import { editedFiles } from './edits';
import { MUTATIONS } from './mutations';
import { requireCompiles } from './type-check';

const edit = (replace: string, by: string) => [{ file: 'lib/model/limits.ts', replace, by }];

test.each(MUTATIONS)('$name still applies', ({ edits }) => {
  expect(editedFiles(edits).size).toBeGreaterThan(0);
});

test('the mutations break every condition, and name no other', () => {
  const broken = new Set(MUTATIONS.flatMap(({ breaks }) => breaks));

  expect([...broken].sort()).toEqual(CONDITION_NAMES.toSorted());
});

describe('the checks in the source', () => {
  const checks = checksInSource().filter(({ condition }) => condition !== 'program');

  test('each spell out a condition, and together name them all', () => {
    expect([...new Set(checks.map(({ condition }) => condition))].sort()).toEqual(CONDITION_NAMES.toSorted());
  });

  test("share no condition within the checker, so that one cannot pass on another's mutation", () => {
    const conditions = checks
      .filter(({ file }) => !/(stories|single-event)\.ts$/.test(file))
      .map(({ condition }) => condition);

    expect(conditions.filter((condition, index) => conditions.indexOf(condition) !== index)).toEqual([]);
  });
});

test.each(['no such text', 'export const'])('an edit of "%s" is an error', (text) => {
  expect(() => editedFiles(edit(text, ''))).toThrow('it no longer applies');
});

test.each(['MAX_NESTING = = ', 'MAX_NESTING = misspelt + '])('a mutant with "%s" is an error', (text) => {
  expect(() => requireCompiles(editedFiles(edit('MAX_NESTING = ', text)))).toThrow('it does not compile');
});
