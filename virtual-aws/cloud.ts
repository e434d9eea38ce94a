import { isServiceError } from '../lib/local/engines/json-protocol';
import { secretsEngine } from '../lib/local/engines/secrets';
import type { Resources } from '../lib/runtime/runtime';
import { type DynamoDb, INBOX_TABLE } from './dynamodb';
import type { CallFault } from './faults';
import { Kms } from './kms';
import { S3 } from './s3';
import { DEAD_LETTER_QUEUE_URL, DELAY_QUEUE_URL, DELAY_SECONDS, QUEUE_URL, Sqs } from './sqs';
import { Triggers } from './triggers';
import { awsError, type Call, decode, encode, type Wire } from './wire';
import type { World } from './world';

export const RESOURCES: Resources = {
  name: 'simulated',
  tableName: INBOX_TABLE,
  bucketName: 'bodies',
  queueUrl: QUEUE_URL,
  deadLetterQueueUrl: DEAD_LETTER_QUEUE_URL,
  delayQueueUrls: { [DELAY_SECONDS]: DELAY_QUEUE_URL },
  workers: 4,
  tenantKeyArn: 'arn:aws:kms:::key/tenants',
};

/** The services, answering as the SDK's clients would. */
export class Cloud {
  readonly s3 = new S3();
  readonly kms = new Kms();
  readonly sqs: Sqs;
  readonly triggers: Triggers;
  secretsDownUntilMs = 0;
  /** Called with each call that a service has carried out. */
  onApplied: (call: Call) => void = () => undefined;
  onFault: (call: Call, fault: CallFault) => void = () => undefined;
  private readonly secrets;

  constructor(
    private readonly world: World,
    readonly dynamodb: DynamoDb,
  ) {
    this.sqs = new Sqs(world);
    this.triggers = new Triggers(world);
    this.secrets = secretsEngine(undefined, () => world.nowMs);
  }

  async apply(call: Call): Promise<Wire> {
    try {
      const reply = await this.route(call);
      this.onApplied(call);
      return reply;
    } catch (error) {
      if (isServiceError(error)) {
        const { __type, message = '', ...details } = error.body;
        const name = __type.split('#').at(-1) as string;
        this.world.require(name !== 'ValidationException', 'program', `DynamoDB refused ${call.operation}: ${message}`);
        throw awsError(name, message, decode(details));
      }
      // The models' own refusals have names; anything else is a gap in them, which must not pass for an outage.
      if (['Error', 'TypeError'].includes((error as Error).name)) this.world.fail(error);
      throw error;
    }
  }

  private async route(call: Call): Promise<Wire> {
    if (call.service === 's3') return this.s3.handle(call);
    if (call.service === 'kms') return this.kms.handle(call);
    if (call.service === 'lambda') return this.triggers.handle(call);
    if (call.service === 'sqs') return this.sqs.handle(call);
    if (call.service === 'dynamodb') return decode(await this.dynamodb.handle({ ...call, input: encode(call.input) }));

    if (this.world.nowMs < this.secretsDownUntilMs) throw awsError('InternalServiceError', 'Secrets Manager is down');
    const reply = (await this.secrets(call.operation, call.input)) as Wire;
    const dateOf = (seconds?: number) => seconds && new Date(Math.round(seconds * 1000));
    return { ...reply, CreatedDate: dateOf(reply.CreatedDate), LastChangedDate: dateOf(reply.LastChangedDate) };
  }
}
