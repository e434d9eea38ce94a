const KEY = 'webhook-inbox-token';

/**
 * Moves the token from the address to this origin's storage, so that no copied link holds it. Every tab shares that
 * storage, so the token of an earlier start must not get there.
 */
export async function takeToken(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  if (!localStorage.getItem(KEY) || (await isAccepted(token))) localStorage.setItem(KEY, token);
  history.replaceState(history.state, '', location.pathname + location.search);
}

async function isAccepted(token: string): Promise<boolean> {
  const response = await fetch('/api/about', { headers: headersWith(token) }).catch(() => undefined);
  return response !== undefined && response.status !== 401;
}

export function headersWith(token: string = localStorage.getItem(KEY) ?? ''): Record<string, string> {
  return { authorization: `Bearer ${encodeURIComponent(token)}` };
}
