import { afterAll, describe } from '@jest/globals';
import { chromium } from 'playwright-core';
import { afterTest } from './cleanup.ts';
import { findOnPath } from './mysql-server.js';

const executablePath = findOnPath('chromium', 'chromium-browser', 'google-chrome');
if (!executablePath && process.env.CI) throw new Error('Chromium is not on the PATH');
if (!executablePath)
  process.stderr.write('\nWARNING: Chromium is not on the PATH, so THE CONSOLE IS NOT TESTED.\n\n');

export const describeInBrowser = executablePath ? describe : describe.skip;

let browser;
afterAll(() => browser?.close());

/** A page in New York. `complaints` gathers its errors, and its requests to anywhere but the address's own origin. */
export async function openPage(url: string, locale = 'en-US') {
  browser ??= await chromium.launch({ executablePath, args: ['--disable-quic'] });
  // Each page has a context, and so a storage, of its own.
  const page = await browser.newPage({ locale, timezoneId: 'America/New_York' });
  afterTest(() => page.close());
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (line) => line.type() === 'error' && complaints.push(line.text()));
  page.on(
    'request',
    (request) => request.url().startsWith(new URL(url).origin) || complaints.push(request.url()),
  );
  await page.goto(url);
  return Object.assign(page, { complaints });
}
