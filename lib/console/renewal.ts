import { UserError } from '../model/errors';
import type { Connection } from '../operations/connection';
import { explainError, isSignedOut } from '../operations/explain-error';
import { type Inbox, openInbox } from '../operations/inbox';
import { keepFresh } from '../operations/keep-fresh';
import type { Aws } from '../runtime/aws';

const FROM_ENVIRONMENT =
  'This console took its credentials from environment variables, so start it again with new ones';

/**
 * A deployed inbox that outlives a sign-in and a deploy. The SDK's clients keep a file's keys for good, and wait a minute
 * or more after a refresh has failed. So they are replaced, also under the plans that hold this inbox.
 */
export class RenewableInbox {
  private latest: Connection;
  private inbox: Inbox;
  private renewal?: Promise<void>;
  private readonly refresh = keepFresh(() => this.connect());

  constructor(private readonly first: Connection) {
    this.latest = first;
    this.inbox = this.open();
  }

  /** If `work` fails for want of a sign-in and there has been a new one, it is called once more. */
  async run<Result>(work: (inbox: Inbox) => Promise<Result>): Promise<Result> {
    try {
      await this.refresh();
      return await work(this.inbox);
    } catch (cause) {
      if (!isSignedOut(cause)) throw cause;
      const adding = (text: string): UserError => new UserError(`${explainError(cause)}. ${text}`, { code: 'denied' });
      if (process.env.AWS_ACCESS_KEY_ID && !process.env.AWS_PROFILE) throw adding(FROM_ENVIRONMENT);
      this.renewal ??= this.renew().finally(() => {
        this.renewal = undefined;
      });
      await this.renewal.catch((error: unknown) => {
        throw isSignedOut(error) ? cause : adding(`The console could not connect again: ${explainError(error)}`);
      });
      return work(this.inbox);
    }
  }

  private async renew(): Promise<void> {
    const { SSMClient } = await import('@aws-sdk/client-ssm');
    // The SDK keeps one copy of ~/.aws's files for the whole process, which only this setting replaces.
    const settings = { region: this.first.awsSettings?.region, ignoreCache: true };
    await new SSMClient(settings).config.credentials();
    await this.connect();
  }

  private async connect(): Promise<void> {
    const { resources, awsSettings } = this.first;
    const { connectDeployed } = await import('../operations/connect-deployed');
    const connection = await connectDeployed({ inbox: resources.name, region: awsSettings?.region });
    // A queue's URL names its account.
    if (connection.resources.queueUrl !== resources.queueUrl) {
      throw new UserError(
        `your credentials now lead to the inbox ${resources.name} of another account or stack; sign in to the first account, or start the console again`,
      );
    }
    this.latest = connection;
    this.inbox = this.open();
  }

  private open(): Inbox {
    const aws = following(() => this.latest.runtime.aws);
    return openInbox({ ...this.latest, runtime: { ...this.first.runtime, aws } });
  }
}

function following(current: () => Aws): Aws {
  return {
    get dynamodb() {
      return current().dynamodb;
    },
    get sqs() {
      return current().sqs;
    },
    get secrets() {
      return current().secrets;
    },
    get outbound() {
      return current().outbound;
    },
    s3: () => current().s3(),
    kms: (Client) => current().kms(Client),
  };
}
