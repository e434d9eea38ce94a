import type { ApiSettings } from '../../definition/preset';

const HOOK = /^(projects|groups)\/[\w.%-]+\/hooks\/\d+$/;
const EXAMPLE = 'as "projects/7/hooks/3"';

export const gitlabSettings: ApiSettings<{ readonly endpoint?: string }> = {
  fields: {},
  problems: ({ endpoint }) =>
    endpoint === undefined || HOOK.test(endpoint) ? [] : [['endpoint', `must be a hook's path, ${EXAMPLE}`]],
  lackToPoll: ({ endpoint }) => (endpoint === undefined ? `needs an "endpoint", ${EXAMPLE}` : undefined),
};
