const HOSTS = ['127.0.0.1', 'localhost', '[::1]'];

/** Whether a URL is one of this machine. */
export function isLoopback(url: string): boolean {
  return URL.canParse(url) && HOSTS.includes(new URL(url).hostname);
}
