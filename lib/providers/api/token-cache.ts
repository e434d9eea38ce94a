import type { Runtime } from '../../runtime/runtime';

interface Kept {
  readonly token: string;
  readonly untilMs: number;
}

/** Tokens that a provider has issued, kept apart for each runtime. */
export class TokenCache {
  private readonly kept = new WeakMap<Runtime, Map<string, Kept>>();

  /** `issue` is called unless a token of this name is kept, and has time left. */
  async get(runtime: Runtime, name: string, issue: () => Promise<{ token: string; keepMs: number }>): Promise<string> {
    const tokens = this.kept.get(runtime) ?? new Map<string, Kept>();
    this.kept.set(runtime, tokens);
    const known = tokens.get(name);
    if (known && runtime.clock.now() < known.untilMs) return known.token;

    const { token, keepMs } = await issue();
    tokens.set(name, { token, untilMs: runtime.clock.now() + keepMs });
    return token;
  }

  /** False if there was none. */
  forget(runtime: Runtime, name: string): boolean {
    return this.kept.get(runtime)?.delete(name) ?? false;
  }

  forgetAll(runtime: Runtime): void {
    this.kept.delete(runtime);
  }
}
