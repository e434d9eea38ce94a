import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { orElse } from '../model/errors';
import { isSought, type LogQuery } from '../operations/connection';
import type { LogEntry } from '../runtime/log';

type Refusal = LogEntry & { readonly atMs: number };

/** For each source, so that a flood at one does not hide another's. */
const MAX_KEPT = 1_000;
const PRIVATE = { mode: 0o600 };

/** Stands in for ingest's log group. With a file, it outlasts a restart. */
export class RefusalLog {
  private kept: Refusal[] = [];
  private addedSinceTrim = 0;

  constructor(private readonly file: string | undefined) {}

  /** Only for whoever holds the data directory's lock. */
  load(): void {
    if (this.file === undefined || !existsSync(this.file)) return;
    // A crash may have cut the last line short.
    const lines = readFileSync(this.file, 'utf8').split('\n');
    this.kept = lines.map((line) => orElse(() => JSON.parse(line), undefined)).filter((entry) => entry?.atMs);
    this.trim();
  }

  /** Keeps only what an operator is shown, since the rest may quote a body. */
  note({ level, message, source, tenant, status, reason, detail, ip }: LogEntry, atMs: number): void {
    if (message !== 'refused' && message !== 'unavailable') return;
    const refusal = { atMs, level, message, source, tenant, status, reason, detail, ip };
    this.kept.push(refusal);
    if (++this.addedSinceTrim >= MAX_KEPT) this.trim();
    else if (this.file !== undefined) appendFileSync(this.file, lineOf(refusal), PRIVATE);
  }

  /** Newest first. */
  read({ sinceMs, limit, ...query }: LogQuery): Refusal[] {
    return this.kept
      .filter((entry) => isSought(entry, query) && entry.atMs >= sinceMs)
      .reverse()
      .slice(0, limit);
  }

  private trim(): void {
    const counts = new Map<string | undefined, number>();
    const isRecent = ({ source }: Refusal): boolean => {
      const count = (counts.get(source) ?? 0) + 1;
      counts.set(source, count);
      return count <= MAX_KEPT;
    };
    this.kept = this.kept.reverse().filter(isRecent).reverse();
    this.addedSinceTrim = 0;
    if (this.file !== undefined) writeFileAtomic.sync(this.file, this.kept.map(lineOf).join(''), PRIVATE);
  }
}

function lineOf(refusal: Refusal): string {
  return `${JSON.stringify(refusal)}\n`;
}
