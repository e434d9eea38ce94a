import { BlockList, isIP, isIPv6 } from 'node:net';
import { UserError } from '../model/errors';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');
// A server that listens everywhere gives one of these as its address, and a call to it stays on the machine.
LOOPBACK.addAddress('0.0.0.0');
LOOPBACK.addAddress('::', 'ipv6');

/** Whether a test may really call a host. */
export type IsReachable = (host: string) => boolean;

/** Loopback, and the hosts that a test names. One that is given with a port, or as a URL, counts as its host. */
export function reachableWith(allowHosts: readonly string[]): IsReachable {
  const allowed = allowHosts.map((given) => {
    const host = hostIn(given);
    if (host && !host.includes('*')) return host;
    throw new UserError(`allowHosts takes names or addresses, such as "postgres", not ${JSON.stringify(given)}`);
  });
  return (given) => {
    const host = hostIn(given) ?? '';
    if (host === 'localhost' || allowed.includes(host)) return true;
    return isIP(host) !== 0 && LOOPBACK.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
  };
}

function hostIn(given: string): string | undefined {
  const text = String(given).trim();
  const url = `http://${isIPv6(text) ? `[${text}]` : text.replace(/^[\w+.-]+:\/\//, '')}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$|\.$/g, '') : undefined;
}
