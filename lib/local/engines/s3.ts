import { buffer } from 'node:stream/consumers';
import { Level } from 'level';
import { MemoryLevel } from 'memory-level';
import type { Responder } from '../http-server';
import type { Compactable } from './compaction';
import { Purger } from './purger';
import { Traffic } from './traffic';

export interface S3Engine {
  readonly respond: Responder;
  purge(): Promise<void>;
  close(): Promise<void>;
}

const PAGE_SIZE = 1_000;

/**
 * The four S3 calls that the inbox makes, by path-style address. fauxqs's S3 forgets on a restart, and a body must
 * live as long as its event. Without a directory it lives in memory.
 */
export async function openS3(
  directory: string | undefined,
  onDiskFailure?: (error: unknown) => void,
): Promise<S3Engine> {
  const options = { valueEncoding: 'buffer' };
  const db = (directory ? new Level(directory, options) : new MemoryLevel(options)) as Level<string, Buffer> &
    Compactable;
  await db.open();
  const traffic = new Traffic(onDiskFailure);
  const purger = directory === undefined ? undefined : new Purger(db, traffic);

  async function list(bucket: string, query: URLSearchParams): Promise<string> {
    const prefix = `${bucket}/${query.get('prefix') ?? ''}`;
    const startAfter = query.get('start-after');
    const after = query.get('continuation-token') ?? (startAfter && `${bucket}/${startAfter}`);
    const keys = await db
      .keys({ ...(after ? { gt: after } : { gte: prefix }), lt: `${prefix}\uffff`, limit: PAGE_SIZE })
      .all();
    const contents = keys.map((key) => `<Contents>${element('Key', key.slice(bucket.length + 1))}</Contents>`);
    const last = keys[PAGE_SIZE - 1];
    return `<ListBucketResult>${contents.join('')}${last ? element('NextContinuationToken', last) : ''}</ListBucketResult>`;
  }

  return {
    async respond(request, response) {
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://s3');
      const key = decodeURIComponent(pathname.slice(1));
      if (request.method === 'PUT') {
        const body = await buffer(request);
        await traffic.inTurn(() => db.put(key, body));
        response.end();
      } else if (request.method === 'DELETE') {
        await traffic.inTurn(() => db.del(key));
        purger?.purgeSoon();
        response.writeHead(204).end();
      } else if (searchParams.has('list-type')) {
        response.end(await traffic.reading(list(key.replace(/\/$/, ''), searchParams)));
      } else {
        const body = await traffic.reading(db.get(key));
        if (body) response.end(body);
        else
          response
            .writeHead(404)
            .end(`<Error>${element('Code', 'NoSuchKey')}${element('Message', `${key} does not exist`)}</Error>`);
      }
    },
    purge: async () => purger?.purge(),
    async close() {
      await traffic.ended();
      await purger?.close();
      await db.close();
    },
  };
}

function element(name: string, text: string): string {
  return `<${name}>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</${name}>`;
}
