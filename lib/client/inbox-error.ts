import { describeError, errorName, type InboxErrorCode, UserError } from '../model/errors';
import { isAuthFailure } from '../operations/explain-error';

/** What every call of the client throws. Act on its `code`; its message names cause and fix, and may change. */
export class InboxError extends Error {
  override readonly name = 'InboxError';

  constructor(
    readonly code: InboxErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const GRANTS = 'give this role grantManageTenants, grantErase or the operator policy';

/** The options that stand for the CLI's flags, where they are spelt otherwise. */
const OPTION_NAMES: Readonly<Record<string, string>> = {
  local: 'dataDir',
  'data-dir': 'dataDir',
  'repeat-writes': 'repeatWrites',
};

export function toInboxError(error: unknown): InboxError {
  if (error instanceof InboxError) return error;
  if (error instanceof UserError)
    return new InboxError(error.code, inOptionNames(error.message), { cause: error.cause });
  if (!isAuthFailure(error)) return new InboxError('unavailable', describeError(error), { cause: error });
  const fix = errorName(error)?.startsWith('AccessDenied') ? GRANTS : "check this program's AWS credentials";
  return new InboxError('denied', `${describeError(error)}; ${fix}`, { cause: error });
}

/** The operations' messages speak of the CLI's flags. Those in a command to run stay as they are. */
function inOptionNames(message: string): string {
  return message.replace(/(?<=: |")webhook-inbox [^;"]*|(?<= |^)--([a-z-]+)/g, (whole, flag?: string) =>
    flag === undefined ? whole : (OPTION_NAMES[flag] ?? flag),
  );
}
