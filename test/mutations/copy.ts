import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './edits';
import type { Finding } from './first-failure';
import type { Witness } from './mutation';

const COPIED = [
  'bin',
  'lambdas',
  'lib',
  'scripts',
  'test',
  'virtual-aws',
  'jest.config.js',
  'package.json',
  'tsconfig.json',
];
const TIMEOUT_MS = 180_000;

/** One test, as `jest --json` reports it. */
export interface TestResult {
  readonly fullName: string;
  readonly status: string;
  readonly failureMessages: readonly string[];
  readonly failureDetails: readonly { readonly matcherResult?: { readonly message: string } }[];
}

/** The source and its tests in a temporary directory, where they may be broken. */
export class Copy {
  private readonly directory = realpathSync(mkdtempSync(path.join(tmpdir(), 'webhook-inbox-mutant-')));

  constructor() {
    for (const name of COPIED) cpSync(path.join(ROOT, name), this.pathOf(name), { recursive: true });
    symlinkSync(path.join(ROOT, 'node_modules'), this.pathOf('node_modules'), 'junction');
  }

  async withFiles<T>(files: ReadonlyMap<string, string>, work: () => Promise<T>): Promise<T> {
    for (const [file, text] of files) writeFileSync(this.pathOf(file), text);
    try {
      return await work();
    } finally {
      for (const file of files.keys()) cpSync(path.join(ROOT, file), this.pathOf(file));
    }
  }

  /** One result for each test, in order. */
  async test(tests: readonly Witness[]): Promise<TestResult[]> {
    const report = this.pathOf('report.json');
    const pattern = tests.map(({ name }) => `^${name.replace(/\W/g, '\\$&')}$`).join('|');
    const flags = ['--runInBand', '--json', '--outputFile', report, '--cacheDirectory', this.pathOf('cache')];
    const files = new Set(tests.map(({ file }) => file));
    writeFileSync(report, '');
    // A failed test makes jest exit with 1, so its report is what counts.
    const { stderr } = await this.node(require.resolve('jest/bin/jest'), ...flags, '-t', pattern, ...files).catch(
      (error) => error,
    );
    const { testResults = [] } = JSON.parse(readFileSync(report, 'utf8') || '{}');
    const results: TestResult[] = testResults.flatMap(({ assertionResults }) => assertionResults);
    return tests.map(({ file, name }) => {
      const result = results.find(({ fullName }) => fullName === name);
      if (!result) throw new Error(`${file} ran no test named "${name}"\n${stderr}`);
      return result;
    });
  }

  async simulate(mutation: string): Promise<Finding[]> {
    const loader = './test/support/require-typescript.js';
    const { stdout } = await this.node('-r', loader, 'test/mutations/first-failure.ts', mutation).catch((error) => {
      throw error.killed ? new Error(`the simulation had not ended after ${TIMEOUT_MS / 1000} s`) : error;
    });
    return JSON.parse(stdout);
  }

  remove(): void {
    rmSync(this.directory, { recursive: true, force: true });
  }

  private node(...args: string[]): Promise<{ stdout: string; stderr: string }> {
    // A witness may lie in a file that `npm test` leaves out.
    const env = { ...process.env, ALL_SUITES: '1' };
    return promisify(execFile)(process.execPath, args, { cwd: this.directory, env, timeout: TIMEOUT_MS });
  }

  private pathOf(name: string): string {
    return path.join(this.directory, name);
  }
}
