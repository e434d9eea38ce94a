import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { startConsole } from '../../lib/console/server';

const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

export async function serve(inbox, targetFlags = '--local') {
  const server = await startConsole(() => inbox, { targetFlags, home: inbox.resources.queueUrl });
  servers.push(server);
  return { ...server, ...clientOf(server.url) };
}

/** Calls a console as its page does, from the link that was printed. */
export function clientOf(link) {
  const { origin, port, hash } = new URL(link);
  const token = hash.replace('#token=', '');
  const signedIn = { authorization: `Bearer ${token}` };

  // fetch would not send a Host of the test's choosing.
  async function send(method, path, headers = {}) {
    const [response] = await once(request({ host: '127.0.0.1', port, method, path, headers }).end(), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  const call =
    (method) =>
    async (name, input = {}) => {
      const { status, body } = await send(method, `/api/${name}?${new URLSearchParams(input)}`, signedIn);
      if (status !== 200) throw new Error(`${status} ${JSON.parse(body).error}`);
      return JSON.parse(body);
    };
  return { origin, port, token, signedIn, send, read: call('GET'), write: call('POST') };
}
