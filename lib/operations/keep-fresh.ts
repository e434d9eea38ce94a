import { UserError } from '../model/errors';

/** A client or a console may outlive many deploys, and an erasure must reach a mirror that one has added. */
const CONFIG_LIFETIME_MS = 60_000;

/** The function that it gives calls `readAgain`, if a minute has passed since the config was read. */
export function keepFresh(readAgain: () => Promise<void>): () => Promise<void> {
  let freshUntilMs = Date.now() + CONFIG_LIFETIME_MS;
  let reading: Promise<void> | undefined;

  async function read(): Promise<void> {
    try {
      await readAgain();
    } catch (error) {
      // During a deploy the config cannot be read whole, and the last one serves.
      if (error instanceof UserError && error.code !== 'unavailable') throw error;
    } finally {
      reading = undefined;
    }
    freshUntilMs = Date.now() + CONFIG_LIFETIME_MS;
  }

  return async () => {
    if (Date.now() >= freshUntilMs) reading ??= read();
    await reading;
  };
}
