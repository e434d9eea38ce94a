import pMap from 'p-map';
import type { Source } from '../config/resolved';
import type { Inquiry } from '../providers/tools/explain';
import { CURRENT } from '../store/secret-labels';
import { type Inbox, urlOf } from './inbox';

/** What ingest would judge a source's request by, and what a mistaken sender might have used instead. */
export async function secretsAndUrls(
  inbox: Inbox,
  source: Source,
): Promise<Omit<Inquiry, 'request' | 'nowMs'> & { url: string }> {
  const { secrets } = inbox.store;
  const { versions, error } = await secrets.signing(source).get();
  if (error !== undefined) throw error;

  const ended = (await inbox.secretAdmin.history(secrets.signingRef(source).id))
    .slice(1)
    .map(({ value }, index) => ({
      label: `${index === 0 ? 'the previous' : 'an earlier'} secret, whose overlap has ended`,
      value,
    }))
    .filter(({ value }) => !versions.some((counting) => counting.value === value));
  const ofOtherSources = await pMap(
    Object.values(inbox.config.sources).filter((other) => other !== source),
    async (other) => {
      const current = await secrets.readStage(secrets.signingRef(other).id, CURRENT);
      return current ? [{ label: `the secret of the source ${other.name}`, value: current.value }] : [];
    },
    { concurrency: 8 },
  );
  const bases = [inbox.resources.publicBaseUrl, inbox.baseUrl].filter((baseUrl) => baseUrl !== undefined);
  const [url = '', ...otherUrls] = new Set(
    [source.publicUrl ?? [], bases.map((baseUrl) => urlOf({ baseUrl }, source.name))].flat(),
  );
  return {
    url,
    otherUrls: [url, ...otherUrls],
    secrets: versions.map(({ value }) => value),
    otherSecrets: [...ended, ...ofOtherSources.flat()],
  };
}
