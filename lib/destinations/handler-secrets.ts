import type { WithSecrets } from '../config/resolved';
import { isPermanent, PermanentError } from '../handler/permanent-error';
import { deferralOf, RetryAfter } from '../handler/retry-after';
import { describeError, UserError } from '../model/errors';
import { maskedError, maskSecrets } from '../model/secret-mask';
import type { Secrets } from '../store/secrets';

/** Gives handlers config's `secrets`, and masks each that this process has given out, since a handler may keep one. */
export class HandlerSecrets {
  private readonly given = new Set<string>();

  constructor(
    private readonly config: WithSecrets,
    private readonly secrets: Secrets,
  ) {}

  readonly read = async (name: string): Promise<string> => {
    const known = Object.values(this.config.secrets ?? {});
    const secret = known.find((one) => one.name === name);
    if (!secret) {
      const names = known.map((one) => one.name).join(', ') || 'none';
      throw new UserError(`context.secret takes a name from config's "secrets", which has ${names}; add it there`);
    }
    const value = await this.secrets.value(secret);
    this.given.add(value);
    return value;
  };

  mask(text: string): string {
    return this.given.size > 0 ? maskSecrets(text, [...this.given]) : text;
  }

  /** What to throw in the place of a handler's error. It leads to the same next step. */
  masked(error: unknown): unknown {
    const masked = this.given.size > 0 ? maskedError(error, [...this.given]) : error;
    if (masked === error) return error;
    const waitMs = deferralOf(error);
    if (waitMs !== undefined) return new RetryAfter(waitMs, { cause: (masked as Error).cause });
    return isPermanent(error) ? new PermanentError(describeError(masked).replace(/^PermanentError: /, '')) : masked;
  }
}
