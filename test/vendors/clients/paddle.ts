import { type Environment, type IEventName, LogLevel, Paddle } from '@paddle/paddle-node-sdk';
import type { PaddleApi } from '../../apis/mocks/paddle';

/** An environment that the client does not know is taken as the base URL. */
export function paddleClient(baseUrl: string, apiKey: string): Paddle {
  return new Paddle(apiKey, { environment: baseUrl as Environment, logLevel: LogLevel.none });
}

export default (baseUrl: string, api: PaddleApi) => {
  const paddle = paddleClient(baseUrl, api.apiKey);
  const resources: Record<string, any> = {
    transaction: paddle.transactions,
    subscription: paddle.subscriptions,
    customer: paddle.customers,
  };
  return {
    /** The list has no filter on time, and is newest first. */
    async listEvents(sinceMs: number, untilMs: number, types?: string[]): Promise<string[]> {
      const ids: string[] = [];
      for await (const event of paddle.events.list({ eventType: types as IEventName[], perPage: 200 })) {
        if (Date.parse(event.occurredAt) < sinceMs) break;
        if (Date.parse(event.occurredAt) <= untilMs) ids.push(event.eventId);
      }
      return ids;
    },
    /** Only transactions have a filter on time. */
    async listObjects(kind: string, sinceMs?: number): Promise<string[]> {
      const since = kind === 'transaction' && sinceMs !== undefined ? new Date(sinceMs).toISOString() : undefined;
      const status = kind === 'customer' ? ['active', 'archived'] : undefined;
      const ids: string[] = [];
      for await (const { id, updatedAt } of resources[kind].list({ 'updatedAt[GTE]': since, status })) {
        if (since !== undefined || Date.parse(updatedAt) >= (sinceMs ?? 0)) ids.push(id);
      }
      return ids;
    },
    fetchObject: (kind: string, id: string) => resources[kind].get(id),
    /** The client reads one page of these, and does not say whether there are more. */
    async listEndpoints(): Promise<string[]> {
      const ids: string[] = [];
      for (;;) {
        const page = await paddle.notificationSettings.list({ after: ids.at(-1) });
        if (page.length === 0) return ids;
        ids.push(...page.map(({ id }) => id));
      }
    },
    createEndpoint: (destination: string, types: string[]) =>
      paddle.notificationSettings.create({
        description: 'Inbox',
        type: 'url',
        destination,
        subscribedEvents: types as IEventName[],
      }),
    enableEndpoint: (id: string) => paddle.notificationSettings.update(id, { active: true }),
  };
};
