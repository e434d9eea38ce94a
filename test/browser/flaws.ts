// With SCREENSHOTS=directory, this also saves a picture of each view there.
import path from 'node:path';
import axe from 'axe-core';
import { see } from './browser';

const WIDTHS = { wide: 1280, half: 700, phone: 400 };

/** Waits for each text, and returns what is wrong with the view at each width and in both themes. */
export async function flawsOf(page, name, texts) {
  await see(page, ...texts);
  await page.getByText('Loading…').first().waitFor({ state: 'detached' });
  await page.evaluate(axe.source);
  const flaws = [];
  for (const [size, width] of Object.entries(WIDTHS).reverse()) {
    await page.setViewportSize({ width, height: 940 });
    for (const colorScheme of ['dark', 'light']) {
      const view = `${name}-${size}-${colorScheme}`;
      await page.emulateMedia({ colorScheme });
      if (size === 'wide') {
        const { violations } = await page.evaluate("axe.run({ runOnly: ['wcag2a', 'wcag2aa'], preload: false })");
        flaws.push(...violations.map(({ id, nodes }) => `${view}: ${id} at ${nodes[0].target}`));
      }
      if (process.env.SCREENSHOTS) {
        // The chart is drawn a frame later.
        await page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
        await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${view}.png`), caret: 'initial' });
      }
    }
    const scrollsSideways = (boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth);
    if (await page.locator('html, .scrolls, .underway').evaluateAll(scrollsSideways))
      flaws.push(`${name}-${size} is too wide`);
  }
  return flaws;
}

export async function flawsOfViews({ page, origin }, views) {
  const flaws = [];
  for (const [name, address, texts] of views) {
    await page.goto(origin + address);
    flaws.push(...(await flawsOf(page, name, texts)));
  }
  return flaws;
}
