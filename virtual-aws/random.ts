import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** The one source of chance in a run. */
export class Random {
  private readonly generator;

  constructor(seed: number) {
    this.generator = xoroshiro128plus(seed);
    // Neighbouring seeds begin alike.
    this.generator.jump();
  }

  /** In [0, 1). */
  readonly next = (): number => uniformFloat64(this.generator);

  chance(probability: number): boolean {
    return probability > 0 && this.next() < probability;
  }

  /** A whole number, both ends included. */
  between(lowest: number, highest: number): number {
    return lowest + Math.floor(this.next() * (highest - lowest + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  /** Text that hardly compresses, of `bytes` random bytes. */
  text(bytes: number): string {
    const buffer = Buffer.alloc(bytes);
    for (let index = 0; index < bytes; index++) buffer[index] = this.generator.next();
    return buffer.toString('base64url');
  }
}
