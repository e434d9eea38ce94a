// Names are compared in lower case, with a hyphen between their words.

const ANYWHERE = [
  'token|secret|passw|pwd|pass-?phrase|passcode|credential|bearer|cookie|authori[sz]ation|authenticat',
  'signature|hmac|jwt|oidc|saml|assertion|csrf|xsrf',
  '(?:api|access|app|auth|private|master|signing|webhook|license|shared|admin)-?key|auth-?code|sess(?:ion)?-?id|client-?cert|client-principal|protection-bypass',
  // A proxy's copy of the URL has the whole query.
  '(?:original|rewrite|request)-(?:ur[il]|path)|^referr?er$',
];
const WORD = 'auth|oauth|pw|sig|otp|dpop';
const LAST_WORD = 'key|pass|session|cert|certificate';
const CREDENTIAL = new RegExp(`${ANYWHERE.join('|')}|(?:^|-)(?:(?:${WORD})(?:-|$)|(?:${LAST_WORD})$)|^code$`);

/** Keys that name a thing, and what only describes a credential. */
const HARMLESS = [
  /idempoten/,
  /(?:^|-)(?:event|message|routing|partition|dedup|deduplication|object|issue|project|cache|lookup|sort)-key$/,
  /-(?:timestamp|version|algo|algorithm|method|type)$/,
];

/** Whether a header or a query parameter is named as credentials are. */
export function looksLikeCredential(name: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .join('-');
  return CREDENTIAL.test(words) && !HARMLESS.some((pattern) => pattern.test(words));
}
