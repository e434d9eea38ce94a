import TenantKeyring from '../../lib/ingest/tenant-keyring';
import { toGatewayEvent } from '../../lib/local/gateway';
import { type Modules, TENANT_KEYRING } from '../../lib/model/modules';
import { RESOURCES } from '../../virtual-aws/cloud';
import { Lambda } from '../../virtual-aws/lambda';
import type { Process, Surroundings } from '../../virtual-aws/process';
import { SECOND } from '../../virtual-aws/scheduler';
import { configOf, GATEWAY_URL, isShop, type Settings } from './config';
import { idsOf } from './providers';
import type { Request } from './truth';

export interface Watcher {
  answered(request: Request, status: number, process: Process): void;
  /** For the trace. */
  nameOf(key: string): string;
}

/** The simulation's inbox on Lambda, with a checker watching its replies. */
export class Deployment extends Lambda {
  private readonly watcher: Watcher;

  constructor(around: Surroundings, settings: Settings, watcher: Watcher, modulesOf: (process: Process) => Modules) {
    super(around, {
      resources: { ...RESOURCES, gatewayUrl: GATEWAY_URL, processorName: settings.quota ? 'processor' : undefined },
      processorTimeoutMs: 30 * SECOND,
      tasks: settings.polls || settings.refetch ? ['sweep', 'polls'] : ['sweep'],
      configOf: (release) => configOf(settings, release),
      modulesOf: (process) => ({ ...modulesOf(process), [TENANT_KEYRING]: async () => ({ default: TenantKeyring }) }),
      nameOf: (key) => watcher.nameOf(key),
    });
    this.watcher = watcher;
    around.cloud.triggers.quota = settings.quota ?? around.cloud.triggers.quota;
  }

  async post(request: Request): Promise<number | undefined> {
    const { signer, headers, forgery, facts } = request;
    const event = toGatewayEvent({
      method: 'POST',
      target: `/webhooks/${isShop(signer) ? 'shops/' : ''}${signer}`,
      headers,
      body: Buffer.from(request.body),
      sourceIp: '192.0.2.1',
    });
    const reply = await this.invoke('ingest', request, async (ingest, _invocation, process) => {
      this.around.world.note(process.name, `gets ${forgery ? `a request with ${forgery}` : idsOf(facts)}`);
      const { statusCode } = await ingest(event);
      this.around.world.note(process.name, `answers ${statusCode}`);
      this.watcher.answered(request, statusCode, process);
      return statusCode;
    });
    return reply;
  }
}
