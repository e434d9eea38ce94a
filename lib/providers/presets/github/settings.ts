import { z } from 'zod';
import type { ApiSettings } from '../../definition/preset';
import { text } from '../../definition/typed-values';
import type { GithubReconcile } from './reconcile';

const HOOK = /^((repos\/[\w.-]+|orgs)\/[\w.-]+(\/hooks\/\d+)?|app\/hook)$/;

export const githubSettings: ApiSettings<GithubReconcile> = {
  fields: {
    hook: text
      .transform((hook) => hook.replace(/^\/|\/$/g, ''))
      .refine(
        (hook) => HOOK.test(hook),
        'must be repos/{owner}/{repo} or orgs/{org}, with or without /hooks/{id}, or app/hook',
      )
      .optional(),
    appId: z.union([text, z.number().transform(String)]).optional(),
  } satisfies Record<keyof GithubReconcile, z.ZodType>,
  problems: ({ hook, appId }) => (hook === 'app/hook' && !appId ? [['appId', "is required for an app's hook"]] : []),
  lackToPoll: ({ hook }) => (hook === undefined ? 'needs a "hook", as "repos/acme/site"' : undefined),
};
