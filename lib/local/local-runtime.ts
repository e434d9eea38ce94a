import { createAws, type Service } from '../runtime/aws';
import type { Log } from '../runtime/log';
import type { Runtime } from '../runtime/runtime';
import { systemRuntime } from '../runtime/system';

export type Endpoints = Readonly<Record<Service, string>>;

export const LOCAL_REGION = 'us-east-1';
export const LOCAL_CREDENTIALS = { accessKeyId: 'local', secretAccessKey: 'local' };

/** The deployed runtime on the local engines, with caches short enough for a command to take effect at once. */
export function localRuntime(endpoints: Endpoints, log: Log, now: () => number = Date.now): Runtime {
  const aws = createAws({ callTimeoutMs: 60_000, region: LOCAL_REGION, credentials: LOCAL_CREDENTIALS, endpoints });
  const system = systemRuntime('local', aws, { cliFlags: '--local' });
  return {
    ...system,
    log,
    clock: { ...system.clock, now },
    endProcess: () => undefined,
    lifetimes: { ...system.lifetimes, secretCacheMs: 1_000, secretRecheckMs: 0, pauseCacheMs: 0 },
  };
}

/** What users' modules see, so that their own AWS clients reach the local engines and never a real account. */
export function localEnvironment(endpoints: Endpoints): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'));
  return {
    ...Object.fromEntries(inherited),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_REGION: LOCAL_REGION,
    AWS_ACCESS_KEY_ID: LOCAL_CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: LOCAL_CREDENTIALS.secretAccessKey,
    AWS_ENDPOINT_URL: endpoints.outbound,
    AWS_ENDPOINT_URL_DYNAMODB: endpoints.dynamodb,
    AWS_ENDPOINT_URL_S3: endpoints.s3,
    AWS_ENDPOINT_URL_SECRETS_MANAGER: endpoints.secrets,
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
}
