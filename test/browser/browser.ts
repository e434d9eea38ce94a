import { chromium } from 'playwright-core';
import which from 'which';
import { openInbox } from '../../lib/operations/inbox';
import { serve } from '../console/client';
import { until } from '../support/cli';

jest.setTimeout(300_000);

let browser;
let faults;

beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? which.sync('chromium'),
    args: [
      ...['--disable-gpu', '--font-render-hinting=none', '--disable-lcd-text', '--no-first-run'],
      ...['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'],
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
});
beforeEach(() => {
  faults = [];
});
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(faults).toEqual([]);
});
afterAll(() => browser?.close());

/** A page in a new profile. Its test fails if it throws, breaks its security policy or asks another origin. */
export async function openPage(link, options = {}) {
  const { origin } = new URL(link);
  const context = await browser.newContext({ viewport: { width: 1280, height: 940 }, locale: 'en-GB', ...options });
  context.setDefaultTimeout(30_000);
  await context.route(
    (url) => url.origin !== origin,
    (route) => faults.push(`a request to ${route.request().url()}`) && route.abort(),
  );
  const page = await context.newPage();
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`a ${dialog.type()} opened`) && dialog.dismiss());
  page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  await page.goto(link);
  return page;
}

export async function openConsole(rig, options?) {
  const server = await serve(openInbox({ ...rig.connection, endpoints: rig.endpoints }));
  return { ...server, page: await openPage(server.url, options) };
}

/** Waits until each text is within a page or a part of one. */
export async function see(place, ...texts) {
  for (const text of texts) await place.getByText(text).first().waitFor();
}

export const rowsOf = (page) => page.locator('tbody tr');
export const hasRows = (page, count) => until(async () => (await rowsOf(page).count()) === count);

export function button(place, name) {
  return place.getByRole('button', { name, exact: true });
}
