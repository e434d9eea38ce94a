import { errorName } from '../model/errors';
import { printable } from '../model/printable';
import { explainError } from '../operations/explain-error';
import { createProgram } from './program';

export async function main(argv: readonly string[]): Promise<void> {
  // The SDK is pinned, so its notice about later releases is nothing that a user can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  // A reader such as `head` has seen enough.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    process.stderr.write(`error: ${forTerminal(error)}\n`);
    process.exitCode = 1;
  }
}

function forTerminal(error: unknown): string {
  if (errorName(error) === 'UserError') return (error as Error).message.split('\n').map(printable).join('\n');
  return printable(explainError(error));
}
