import path from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { buildSync } from 'esbuild';
import { WebhookInbox } from '../../lib';
import type { InboxConfigInput } from '../../lib/config';
import type { FunctionName } from '../../lib/config/function-configs';
import { UNREACHED_CREDENTIALS } from '../../lib/infra/bundle';

export const BENCH_DIR = path.join(__dirname, '..');

export interface Synthesized {
  readonly bundles: Readonly<Record<FunctionName, string>>;
  readonly memoryMb: Readonly<Record<FunctionName, number>>;
  readonly resources: readonly Resource[];
}

export interface Resource {
  readonly Type: string;
  readonly Properties: Readonly<Record<string, unknown>>;
}

/** The inbox's functions, exactly as `cdk deploy` would upload them. */
export function synthesize(config: InboxConfigInput, outdir: string): Synthesized {
  const app = new App({ outdir });
  new WebhookInbox(new Stack(app, 'Bench'), 'Inbox', { name: 'bench', baseDir: BENCH_DIR, config });
  const resources: Record<string, Resource> = app.synth().getStackByName('Bench').template.Resources;
  const eachFunction = <T>(read: (properties: Resource['Properties']) => T): Record<FunctionName, T> => {
    const of = (id: string): T => {
      const found = Object.entries(resources).find(
        ([key, { Type }]) => Type === 'AWS::Lambda::Function' && key.includes(id),
      );
      if (!found) throw new Error(`the template has no ${id} function`);
      return read(found[1].Properties);
    };
    return { ingest: of('Ingest'), processor: of('Processor'), reconciler: of('Reconciler') };
  };
  return {
    bundles: eachFunction(({ Code }) =>
      path.join(outdir, `asset.${path.basename((Code as { S3Key: string }).S3Key, '.zip')}`, 'index.js'),
    ),
    memoryMb: eachFunction(({ MemorySize }) => Number(MemorySize)),
    resources: Object.values(resources),
  };
}

/** As lean as the inbox's ingest: minified, and without the parts of the SDK's credential chain that Lambda never reaches. */
export function bundleContender(name: string, outdir: string): string {
  const outfile = path.join(outdir, `${name}.js`);
  buildSync({
    entryPoints: [path.join(BENCH_DIR, 'contenders', `${name}.ts`)],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    external: [...UNREACHED_CREDENTIALS],
    logLevel: 'error',
  });
  return outfile;
}
