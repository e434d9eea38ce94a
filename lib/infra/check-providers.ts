import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Annotations } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { buildSync } from 'esbuild';
import { describeBuildFailure } from '../config/build-failure';
import { localBuildOptionsOf } from '../config/build-options';
import { providerModulePaths } from '../config/modules';
import type { ProviderFindings } from '../config/provider-module';
import type { Bundling, InboxConfig } from '../config/resolved';
import { UserError } from '../model/errors';
import { PROVIDER_CHECK } from './bundle';

const TIMEOUT_MS = 15_000;

/** None of the deployer's variables, and no way for an AWS SDK to find their credentials. */
const ENVIRONMENT = {
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_EC2_METADATA_DISABLED: 'true',
};

/** Fails the synth for a provider module that ingest would refuse. One that loads only on Lambda is left to ingest. */
export function checkProviderModules(scope: Construct, config: InboxConfig, bundling: Bundling): void {
  const [first] = providerModulePaths(config);
  if (first === undefined) return;
  const { problems, unloaded } = inspectApart(config, bundling, first);
  if (problems.length > 0) throw new UserError(problems.join('\n'));
  for (const cause of unloaded) {
    Annotations.of(scope).addInfo(`A provider module did not load at synth, so only ingest will check it: ${cause}`);
  }
}

/** In a process of its own, since a module may open a connection, set a timer or exit as it loads. */
function inspectApart(config: InboxConfig, bundling: Bundling, module: string): ProviderFindings {
  const directory = mkdtempSync(join(tmpdir(), 'webhook-inbox-'));
  const outfile = join(directory, 'check.cjs');
  try {
    const stdin = { contents: entryOf(config), resolveDir: dirname(module) };
    buildSync({ ...localBuildOptionsOf(bundling, module), stdin, outfile });
    const { output } = spawnSync(process.execPath, [outfile], {
      env: ENVIRONMENT,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
    const text = output?.[3]?.toString();
    return text ? JSON.parse(text) : { problems: [], unloaded: ['it exited or hung'] };
  } catch (error) {
    const problem = describeBuildFailure(error);
    if (problem === undefined) throw error;
    return { problems: [], unloaded: [problem] };
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

function entryOf(config: InboxConfig): string {
  const quote = JSON.stringify;
  const loaders = providerModulePaths(config).map(
    (path) => `${quote(path)}: () => loadChecked(${quote(path)}, () => import(${quote(path)}))`,
  );
  return `
    import { writeFileSync } from 'node:fs';
    import { inspectProviders, loadChecked } from ${quote(PROVIDER_CHECK)};
    inspectProviders(${quote(config.sources)}, { ${loaders.join()} }).then((findings) => {
      writeFileSync(3, JSON.stringify(findings));
      process.exit();
    });
  `;
}
