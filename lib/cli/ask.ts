import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import prompts from 'prompts';
import { UserError } from '../model/errors';

export function withConsent(command: Command): Command {
  return command.option('--dry-run', 'say what would be done, and do nothing').option('-y, --yes', 'do not ask first');
}

/** Throws unless the user agrees, at the prompt or with `--yes`. `inputTakenBy` is a flag that has read standard input. */
export async function confirm(command: Command, question: string, inputTakenBy?: string): Promise<void> {
  if (command.opts().yes) return;
  if (inputTakenBy)
    throw new UserError(
      `${question} ${inputTakenBy} has taken standard input, which leaves no way to answer, so nothing was done; name a file instead, or pass --yes or --dry-run`,
    );
  if (!process.stdin.isTTY)
    throw new UserError(`${question} There is no terminal to ask on, so nothing was done; pass --yes, or --dry-run`);
  const { agreed } = await prompts({ type: 'confirm', name: 'agreed', message: question, stdout: process.stderr });
  if (!agreed) throw new UserError('nothing was done');
}

/** From a hidden prompt, or from standard input. Never from an argument, which the shell's history would keep. */
export async function askSecret(description: string): Promise<string> {
  if (!process.stdin.isTTY) return text(process.stdin);
  const { secret } = await prompts({
    type: 'invisible',
    name: 'secret',
    message: `Paste ${description}`,
    stdout: process.stderr,
  });
  if (secret === undefined) throw new UserError('nothing was done');
  return secret;
}

/** A line that may be left empty. It is asked for again while `problemOf` objects. Undefined without a terminal. */
export async function askOptional(
  message: string,
  problemOf: (answer: string) => string | undefined,
): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  const { answer } = await prompts({
    type: 'text',
    name: 'answer',
    message,
    validate: (typed: string) => (typed.trim() && problemOf(typed.trim())) || true,
    stdout: process.stderr,
  });
  if (answer === undefined) throw new UserError('nothing was done');
  return answer.trim() || undefined;
}
