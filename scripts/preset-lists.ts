import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';

export const PRESETS_DIR = 'lib/providers/presets';

const LISTS = ['index.ts', 'types.ts', 'apis.ts'];
const HEADER = '// Written by `npm run presets` from the files in this folder.\n';

/** The files that list the presets, by name. A preset `acme-pay` exports `acmePay`, and its `api-code.ts` `acmePayCode`. */
export function presetLists(dir: string): Record<string, string> {
  const names = readdirSync(dir)
    .filter((entry) => !LISTS.includes(entry) && !entry.startsWith('.'))
    .map((entry) => path.basename(entry, '.ts'))
    .sort();
  const withApi = names.filter((name) => existsSync(path.join(dir, name, 'api-code.ts')));
  const withSettings = names.filter((name) => existsSync(path.join(dir, name, 'reconcile.ts')));
  const withTypes = names.filter((name) => existsSync(path.join(dir, name, 'event-types.ts')));
  const lines = (chosen: string[], line: (name: string) => string): string => chosen.map(line).join('\n');
  const settingsType = (name: string): string => `${camelCase(`-${name}`)}Reconcile`;

  return {
    'index.ts': `${HEADER}import type { Preset } from '../definition/preset';
${lines(names, (name) => `import { ${camelCase(name)} } from './${name}';`)}
${lines(withTypes, (name) => `import { ${camelCase(name)}EventTypes } from './${name}/event-types';`)}
import type { PresetName } from './types';

export const PRESETS: Readonly<Record<PresetName, Preset>> = {
${lines(names, (name) => `  '${name}': ${camelCase(name)},`)}
};

/** The types that a provider is known to send. Apart from \`PRESETS\`, so that no Lambda's bundle holds them. */
export const PRESET_EVENT_TYPES: Readonly<Record<string, readonly string[]>> = {
${lines(withTypes, (name) => `  '${name}': ${camelCase(name)}EventTypes,`)}
};
`,
    'types.ts': `${HEADER}${lines(withSettings, (name) => `import type { ${settingsType(name)} } from './${name}/reconcile';`)}

export type PresetName =
${lines(names, (name) => `  | '${name}'`)};

/** The keys that presets add to a source's \`reconcile\`. */
export type PresetReconcileInput = ${withSettings.map(settingsType).join(' & ')};
`,
    'apis.ts': `${HEADER}import type { ApiCode } from '../api/api-code';
${lines(withApi, (name) => `import { ${camelCase(name)}Code } from './${name}/api-code';`)}

/** Apart from \`PRESETS\`, so that a Lambda's bundle holds these and no preset's data. */
export const PRESET_API_CODE: Readonly<Record<string, ApiCode>> = {
${lines(withApi, (name) => `  '${name}': ${camelCase(name)}Code,`)}
};
`,
  };
}

export function camelCase(name: string): string {
  return name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}
