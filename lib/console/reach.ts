import { type Inbox, openInbox } from '../operations/inbox';
import { RenewableInbox } from './renewal';

/** Does some work on the inbox as it is now. */
export type Reach = <Result>(work: (inbox: Inbox) => Promise<Result>) => Promise<Result>;

/** The local inbox has stopped, so that nothing can be read until it is started again. */
export class InboxStopped extends Error {}

/** A console outlives a sign-in, a restart of `dev`, and a reload of its config. */
export function reachOf(current: () => Inbox): Reach {
  const first = current();
  if (first.awsSettings) {
    const deployed = new RenewableInbox(first);
    return (work) => deployed.run(work);
  }
  const { reconnect, runtime } = first;
  if (!reconnect) return (work) => work(current());

  const find = async (): Promise<Inbox> => {
    const found = await reconnect().catch(() => {
      const command = runtime.hints.command('dev');
      throw new InboxStopped(
        `The local inbox has stopped. This page goes on once you have started it again: ${command}`,
      );
    });
    return openInbox({ ...found, runtime: { ...found.runtime, hints: runtime.hints } });
  };
  return async (work) =>
    work(await find()).catch(async (error: unknown) => {
      // It may have stopped meanwhile, which says more than a socket's error.
      await find();
      throw error;
    });
}
