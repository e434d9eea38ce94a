import { createHash } from 'node:crypto';
import { type LoopbackServer, listen, type Responder } from '../local/http-server';
import { UserError } from '../model/errors';

/** Below the ports that systems hand out for outgoing connections. */
const FIRST_PORT = 20_000;
const PORT_COUNT = 10_000;
const MAX_TRIES = 10;

/** Listens where it did last time, so that an open tab and what the browser has stored for it outlast a restart. */
export async function listenAtHome(respond: Responder, home: string): Promise<LoopbackServer> {
  const offset = createHash('sha256').update(home).digest().readUInt32BE();
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      return await listen(respond, FIRST_PORT + ((offset + tries) % PORT_COUNT));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
  return listen(respond);
}
