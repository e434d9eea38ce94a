import { chainOf, describeError, errorName } from '../model/errors';

export const SIGN_IN = 'sign in (aws sso login), or choose a profile with AWS_PROFILE';

/** The services spell each of these in their own ways. */
const SIGNED_OUT: readonly (readonly [names: RegExp, cause: string])[] = [
  [/^ExpiredToken/, 'your AWS credentials have expired'],
  [/^(Credentials|Token)ProviderError$/, 'your AWS credentials have expired or are missing'],
  [/^(UnrecognizedClient|InvalidClientTokenId)/, 'AWS does not accept your credentials'],
];

/** An operation's failure, with the fix where one is known. */
export function explainError(error: unknown): string {
  // It has said cause and fix already, and must not be cut short.
  if (errorName(error) === 'UserError') return (error as Error).message;
  const text = describeError(error);
  const cause = signOutCause(error);
  if (cause) return `${cause} (${text}); ${SIGN_IN}`;
  const isForbidden = /^AccessDenied(Exception)?$/.test(errorName(error) ?? '');
  return isForbidden ? `${text}; attach the inbox's operator policy to your role` : text;
}

/** A bulk action's failure, with how far it came. */
export function explainStop(error: unknown, done: number, total: number): string {
  const events = `${total} ${total === 1 ? 'event' : 'events'}`;
  return `stopped after ${done} of ${events}: ${explainError(error)}. What was done stays done`;
}

/** Whether a new sign-in may mend it, or one of its causes. */
export function isSignedOut(error: unknown): boolean {
  return chainOf(error).some(signOutCause);
}

/** Whether AWS has refused the caller's identity, or the caller has none. */
export function isAuthFailure(error: unknown): boolean {
  return signOutCause(error) !== undefined || /^(AccessDenied|InvalidSignature)/.test(errorName(error) ?? '');
}

function signOutCause(error: unknown): string | undefined {
  return SIGNED_OUT.find(([names]) => names.test(errorName(error) ?? ''))?.[1];
}
