import type { Aws } from '../runtime/aws';

interface AnySender {
  send(command: never): Promise<unknown>;
}

/**
 * Clients that outlive a run of `dev`, whose engines have other ports at each start. After a call that finds its port
 * closed, `reconnect` either changes what `current` gives, or throws what the operator should be told.
 */
export function followingRestarts(current: () => { aws: Aws; sqsUrl: string }, reconnect: () => Promise<unknown>): Aws {
  function following<Sender extends AnySender>(pick: (aws: Aws) => Sender | Promise<Sender>): Sender {
    const send = async (command: never): Promise<unknown> => {
      const { aws, sqsUrl } = current();
      // A queue's URL holds the port too.
      const { input } = command as { input: { QueueUrl?: string } };
      input.QueueUrl &&= Object.assign(new URL(input.QueueUrl), { port: new URL(sqsUrl).port }).href;
      return (await pick(aws)).send(command);
    };
    const sendAgain = async (command: never, error: NodeJS.ErrnoException): Promise<unknown> => {
      if (error.code !== 'ECONNREFUSED') throw error;
      await reconnect();
      return send(command);
    };
    return { send: (command) => send(command).catch((error) => sendAgain(command, error)) } as Sender;
  }
  return {
    dynamodb: following((aws) => aws.dynamodb),
    sqs: following((aws) => aws.sqs),
    secrets: following((aws) => aws.secrets),
    s3: async () => following((aws) => aws.s3()),
    kms: (Client) => following((aws) => aws.kms(Client)),
    get outbound() {
      return current().aws.outbound;
    },
  };
}
