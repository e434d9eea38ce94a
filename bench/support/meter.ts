import { buffer } from 'node:stream/consumers';
import { type LoopbackServer, listen } from '../../lib/local/http-server';
import type { Endpoints } from '../../lib/local/local-runtime';
import { INDEXES, PARTITION_KEY } from '../../lib/store/schema';
import { indexWriteUnits, readUnits, storedBytes, sum, type TableShape, tableWriteUnits, type WireItem } from './units';

export interface Usage {
  /** To DynamoDB, SQS, S3 and KMS. Secrets Manager and the list of pauses are read by the clock, not by the event, and are left out. */
  calls: number;
  /** Indexes included. */
  writeUnits: number;
  indexWriteUnits: number;
  readUnits: number;
  /** How much the tables and their indexes grew. */
  tableBytes: number;
  s3Puts: number;
  s3Gets: number;
  s3Bytes: number;
  kmsCalls: number;
  /** Lambda's own receives and deletes do not pass here. */
  sqsCalls: number;
  /** The bodies of calls and of their replies. */
  wireBytes: number;
}

interface Write {
  readonly TableName: string;
  readonly Key?: WireItem;
  readonly Item?: WireItem;
}

/** The fields that the meter reads, of all operations and their replies. */
interface Call extends Write {
  readonly ConsistentRead?: boolean;
  readonly TransactItems?: Record<string, Write>[];
  readonly Items?: WireItem[];
  readonly Responses?: Record<string, WireItem[]>;
}

const INBOX_TABLE: TableShape = { keys: [PARTITION_KEY], indexes: INDEXES };
const PLAIN_TABLE: TableShape = { keys: ['id'], indexes: [] };
const SERVICES = ['dynamodb', 'sqs', 's3', 'kms'] as const;

/** Stands between a function and the engines, and counts what AWS would bill. */
export class Meter {
  endpoints: Endpoints;
  private usage = nothing();
  private readonly servers: LoopbackServer[] = [];

  private constructor(private readonly engines: Endpoints) {
    this.endpoints = engines;
  }

  static async start(engines: Endpoints): Promise<Meter> {
    const meter = new Meter(engines);
    for (const service of SERVICES) await meter.serve(service);
    return meter;
  }

  async measure(work: () => Promise<unknown>): Promise<Usage> {
    this.usage = nothing();
    await work();
    return { ...this.usage };
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.close()));
  }

  private async serve(service: (typeof SERVICES)[number]): Promise<void> {
    const server = await listen(async (request, response) => {
      const { method, url } = request;
      const { expect, connection, ...headers } = request.headers as Record<string, string>;
      const body = await buffer(request);
      const forward = (): Promise<Response> =>
        fetch(this.engines[service] + url, { method, headers, body: body.length > 0 ? body : undefined });

      const isCounted = !body.includes('"pk":{"S":"pauses"}');
      if (isCounted) this.usage.calls++;
      if (service === 'sqs') this.usage.sqsCalls++;
      if (service === 'kms') this.usage.kmsCalls++;
      if (service === 's3' && method === 'GET') this.usage.s3Gets++;
      if (service === 's3' && method === 'PUT') {
        this.usage.s3Puts++;
        this.usage.s3Bytes += body.length;
      }
      const operation = headers['x-amz-target']?.split('.').at(-1) ?? '';
      const reply = await (service === 'dynamodb' && isCounted
        ? this.bill(operation, JSON.parse(String(body)), forward)
        : forward());
      const answer = Buffer.from(await reply.arrayBuffer());
      this.usage.wireBytes += body.length + answer.length;
      response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(answer);
    });
    this.servers.push(server);
    this.endpoints = { ...this.endpoints, [service]: server.url };
  }

  private async bill(operation: string, input: Call, forward: () => Promise<Response>): Promise<Response> {
    const transacted = input.TransactItems?.flatMap((member) => Object.values(member));
    const writes = transacted ?? (/^(Put|Update|Delete)Item$/.test(operation) ? [input] : []);
    const before = await Promise.all(writes.map((write) => this.read(write)));
    const reply = await forward();

    for (const [position, write] of writes.entries()) {
      const [table, was, is] = [shapeOf(write), before[position], await this.read(write)];
      const indexUnits = indexWriteUnits(table, was, is);
      this.usage.writeUnits += tableWriteUnits(was, is) * (transacted ? 2 : 1) + indexUnits;
      this.usage.indexWriteUnits += indexUnits;
      this.usage.tableBytes += storedBytes(table, is) - storedBytes(table, was);
    }
    if (writes.length === 0) {
      const { Item, Items = [Item], Responses } = (await reply.clone().json()) as Call;
      this.usage.readUnits += Responses
        ? sum(Object.values(Responses).flatMap((items) => items.map((item) => readUnits([item], true))))
        : readUnits(Items, input.ConsistentRead ?? false);
    }
    return reply;
  }

  private async read(write: Write): Promise<WireItem | undefined> {
    const Key = write.Key ?? Object.fromEntries(shapeOf(write).keys.map((name) => [name, write.Item?.[name]]));
    const reply = await fetch(this.engines.dynamodb, {
      method: 'POST',
      headers: { 'x-amz-target': 'DynamoDB_20120810.GetItem' },
      body: JSON.stringify({ TableName: write.TableName, Key }),
    });
    if (!reply.ok) throw new Error(`the meter could not read an item: ${await reply.text()}`);
    return ((await reply.json()) as Call).Item;
  }
}

function shapeOf({ TableName }: Write): TableShape {
  return TableName.startsWith('webhook-inbox-') ? INBOX_TABLE : PLAIN_TABLE;
}

function nothing(): Usage {
  const table = { writeUnits: 0, indexWriteUnits: 0, readUnits: 0, tableBytes: 0 };
  return { calls: 0, ...table, s3Puts: 0, s3Gets: 0, s3Bytes: 0, kmsCalls: 0, sqsCalls: 0, wireBytes: 0 };
}
