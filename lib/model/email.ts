/** Loose, since the link that AWS mails is the real check. It catches a list, a display name and a missing half. */
export function emailProblem(address: string): string | undefined {
  return /^[^\s@,;<>]+@[^\s@,;<>.]+(\.[^\s@,;<>.]+)+$/.test(address)
    ? undefined
    : 'must be one e-mail address, as oncall@example.com';
}
