import { once } from 'node:events';
import type { Command } from 'commander';
import colors from 'picocolors';
import stringWidth from 'string-width';
import textTable from 'text-table';
import { printable, printableJson } from '../model/printable';
import type { GlobalOptions } from './connect';

export const hasColour: boolean = Boolean(process.stdout.isTTY) && colors.isColorSupported;
export const paint: ReturnType<typeof colors.createColors> = colors.createColors(hasColour);

type Cell = string | number | null | undefined;

const TONES: Readonly<Record<string, (text: string) => string>> = {
  done: paint.green,
  succeeded: paint.green,
  dead: paint.red,
  'not set': paint.red,
  retrying: paint.yellow,
  stale: paint.yellow,
  tie: paint.yellow,
  paused: paint.yellow,
  discarded: paint.dim,
};

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<GlobalOptions>().json ?? false;
}

/** Prints a command's result: as JSON under `--json`, and otherwise as the text that `forPeople` gives. */
export function report<Data>(command: Command, data: Data, forPeople: (data: Data) => string): void {
  const text = wantsJson(command) ? printableJson(data, 2) : forPeople(data);
  if (text) process.stdout.write(`${text}\n`);
}

/** For output without an end, which must not outrun its reader. */
export async function printLine(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
}

/** Says something that is not data. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function cell(value: Cell): string {
  const text = printable(String(value ?? '-'));
  return Object.hasOwn(TONES, text) ? (TONES[text]?.(text) ?? text) : text;
}

/** Every cell is made printable. */
export function table(head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const titles = head.length > 0 ? [head.map((title) => paint.dim(title))] : [];
  return textTable([...titles, ...rows.map((row) => row.map(cell))], { stringLength: stringWidth });
}

/** To the second, which is enough for a person. */
export function shortTime(isoTime: string | null): string | null {
  return isoTime?.replace(/\.\d+Z$/, 'Z') ?? null;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** For a command that follows an inbox. */
export function noteTrouble(problem: string | undefined): void {
  note(
    problem
      ? `Cannot read the inbox (${printable(problem)}); trying on.`
      : 'The inbox is back, and nothing was missed.',
  );
}
