// The processor's process. As on Lambda, it takes one invocation at a time, and may be killed.
import { createHandler } from '../../lambdas/processor';
import type { Log } from '../runtime/log';
import { confine, withTracedHandlers } from './confine';
import { type Deployment, type FromWorker, PULSE_MS, setupOf, type ToWorker } from './worker-protocol';

let handler: ReturnType<typeof createHandler>;
let offsetMs = 0;

const send = (message: FromWorker): void => void process.send?.(message);
const log: Log = (entry) => send({ log: entry });

function handlerFor(deployment: Deployment): typeof handler {
  const setup = setupOf(deployment, log, () => offsetMs);
  if (!deployment.allowHosts) return createHandler(setup);
  confine(deployment.allowHosts, log);
  return createHandler({ ...setup, modules: withTracedHandlers(setup.modules, setup.config) });
}

process.setSourceMapsEnabled(true);
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group, and the parent lets running work end first.
process.on('SIGINT', () => undefined);

process.on('message', async (message: ToWorker) => {
  if ('deployment' in message) {
    handler = handlerFor(message.deployment);
    return;
  }
  offsetMs = message.offsetMs;
  const endMs = Date.now() + message.timeoutMs;
  const pulse = setInterval(() => send({}), PULSE_MS);
  send({});
  const response = await handler(message.batch, { getRemainingTimeInMillis: () => endMs - Date.now() });
  clearInterval(pulse);
  send({ response });
});
