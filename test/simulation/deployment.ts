import { toGatewayEvent } from '../../lib/local/gateway';
import type { Modules } from '../../lib/model/modules';
import { RESOURCES } from '../../virtual-aws/cloud';
import { Lambda } from '../../virtual-aws/lambda';
import type { Process, Surroundings } from '../../virtual-aws/process';
import { SECOND } from '../../virtual-aws/scheduler';
import type { Checker } from './checker/checker';
import { configOf, GATEWAY_URL, type Settings } from './config';
import { idsOf } from './providers';
import type { Request } from './truth';

/** The simulation's inbox on Lambda, with the checker watching its replies. */
export class Deployment extends Lambda {
  private readonly checker: Checker;

  constructor(around: Surroundings, settings: Settings, checker: Checker, modulesOf: (process: Process) => Modules) {
    super(around, {
      resources: { ...RESOURCES, gatewayUrl: GATEWAY_URL },
      processorTimeoutMs: 30 * SECOND,
      tasks: settings.polls || settings.refetch ? ['sweep', 'polls'] : ['sweep'],
      configOf: (release) => configOf(settings, release),
      modulesOf,
      nameOf: (key) => checker.table.nameOf(key),
    });
    this.checker = checker;
  }

  async post(request: Request): Promise<number | undefined> {
    const { source, headers, forgery, facts } = request;
    const event = toGatewayEvent({
      method: 'POST',
      target: `/webhooks/${source}`,
      headers,
      body: Buffer.from(request.body),
      sourceIp: '192.0.2.1',
    });
    const reply = await this.invoke('ingest', request, async (ingest, _invocation, process) => {
      this.around.world.note(process.name, `gets ${forgery ? `a request with ${forgery}` : idsOf(facts)}`);
      const { statusCode } = await ingest(event);
      this.around.world.note(process.name, `answers ${statusCode}`);
      this.checker.answered(request, statusCode, process);
      return statusCode;
    });
    return reply;
  }
}
