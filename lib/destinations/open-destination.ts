import type { ProcessorConfig } from '../config/function-configs';
import type { Handler } from '../handler/types';
import { loadFunction } from '../model/modules';
import type { Aws } from '../runtime/aws';
import type { LambdaSetup } from '../runtime/runtime';
import type { Store } from '../store/store';
import type { Call, CallDestination, OpenDestination } from './call';
import { postEvent } from './http';

type SendToAws = (aws: Aws, address: string, call: Call) => Promise<string | undefined>;

export function createOpenDestination(
  { modules, runtime }: LambdaSetup<ProcessorConfig>,
  store: Store,
): OpenDestination {
  const toAws =
    (address: string, send: SendToAws): CallDestination =>
    (call) =>
      send(runtime.aws, address, call);

  return async (destination) => {
    const { target } = destination;
    // Each SDK client loads when it is first used, so a processor pays only for the kinds that it has.
    switch (target.kind) {
      case 'handler': {
        const handler = await loadFunction<Handler>(modules, target.module);
        return async ({ event, context }) => void (await handler(event, context));
      }
      case 'http': {
        // Node loads all of `fetch` on the first look at any part of it.
        void globalThis.Response;
        const secrets = await store.secrets.destination(destination);
        return (call) => postEvent(runtime, target, secrets, call);
      }
      case 'sqs':
        return toAws(target.address, (await import('./sqs')).sendToQueue);
      case 'sns':
        return toAws(target.address, (await import('./sns')).publishToTopic);
      case 'eventBus':
        return toAws(target.address, (await import('./event-bus')).putOnBus);
      case 'lambda':
        return toAws(target.address, (await import('./lambda')).invokeFunction);
    }
  };
}
