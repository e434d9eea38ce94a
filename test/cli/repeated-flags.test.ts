import { Command } from 'commander';
import { createProgram } from '../../lib/cli/program';
import { refuseRepeatedFlags } from '../../lib/cli/repeated-flags';

const withDescendants = (command) => [command, ...command.commands.flatMap(withDescendants)];
const wordsOf = (command) => (command.parent ? [...wordsOf(command.parent), command.name()] : []);

/** The options that the command would run with. */
function parse(args: string[], program = createProgram()) {
  let options;
  for (const command of withDescendants(program)) {
    command.exitOverride().configureOutput({ writeErr: () => undefined });
    if (command.commands.length > 0) continue;
    command.action(() => {
      options = command.optsWithGlobals();
    });
  }
  program.parse(args, { from: 'user' });
  return options;
}

/** Two values that the flag's parser takes. */
function valuesFor({ parseArg = (typed) => typed }) {
  const takes = (typed) => {
    try {
      return parseArg(typed) !== undefined;
    } catch {
      return false;
    }
  };
  const pairs = [
    ['1', '2'],
    ['1h', '2h'],
    ['dead', 'done'],
    ['a: 1', 'A: 2'],
    ['a@example.com', 'b@example.com'],
  ];
  return pairs.find((pair) => pair.every(takes));
}

test('no flag of any command takes a second value in place of the first', () => {
  const flags = withDescendants(createProgram()).flatMap((command) =>
    command.options.filter(({ required, variadic }) => required && !variadic).map((option) => ({ command, option })),
  );
  expect(flags.length).toBeGreaterThan(50);
  for (const { command, option } of flags) {
    const args = [...wordsOf(command), ...valuesFor(option).flatMap((value) => [option.long, value])];
    expect(() => parse(args)).toThrow(/both .* are given|given twice/);
  }
});

test('the error names both, in whichever form and place they come', () => {
  expect(() => parse(['erase', '--source', 's', '--object', 'A', '--object=B'])).toThrow(
    'error: both --object A and --object B are given; keep one, or run the command for each',
  );
  expect(() => parse(['--inbox', 'prod', 'events', 'list', '--inbox', 'test'])).toThrow(
    '--inbox prod and --inbox test',
  );
});

test('a repeat that loses nothing is taken', () => {
  expect(parse(['--json', 'events', 'list', '--json', '--limit', '5', '--limit', '5'])).toMatchObject({ limit: 5 });
  expect(parse(['send', 'stripe', '-H', 'a: 1', '--header', 'b: 2']).header).toEqual({ a: '1', b: '2' });
});

test('variadic flags collect, and a flag with its negation is refused', () => {
  const program = () => {
    const command = new Command().option('--kind <kinds...>').option('--wait').option('--no-wait');
    refuseRepeatedFlags(command);
    return command;
  };
  expect(parse(['--kind', 'a', 'b', '--kind', 'c'], program()).kind).toEqual(['a', 'b', 'c']);
  expect(() => parse(['--wait', '--no-wait'], program())).toThrow('both --wait and --no-wait');
});
