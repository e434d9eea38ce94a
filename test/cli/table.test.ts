import { table } from '../../lib/cli/output';
import { formatSpan } from '../../lib/model/format-span';

test('columns line up by their width on a terminal, and no line ends in spaces', () => {
  expect(
    table(
      ['ID', 'N', ''],
      [
        ['猫猫', 1, ''],
        ['a\n', null, 'x'],
      ],
    ).split('\n'),
  ).toEqual(['ID    N', '猫猫  1', 'a\\n   -  x']);
});

test('a table of more rows than a call takes arguments is whole', () => {
  const lines = table(
    [],
    Array.from({ length: 150_000 }, (_, index) => [index, 'x']),
  ).split('\n');
  expect([lines.length, lines[7]]).toEqual([150_000, '7       x']);
});

test.each([
  [105 * 60_000, '1h 45m'],
  [90_000, '1m 30s'],
  [2_500, '2.5s'],
  [35 * 86_400_000, '35d'],
])('%i ms is %s', (spanMs, text) => {
  expect(formatSpan(spanMs)).toBe(text);
});
