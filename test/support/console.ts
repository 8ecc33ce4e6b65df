import { expect } from '@jest/globals';
import { openPage } from './browser.ts';
import { eventually } from './waiting.ts';

export const openConsole = (world, locale?, token = 'lead-token') =>
  openPage(`${world.service.adminUrl}/#token=${token}`, locale);
export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
export const follow = (page, name) => page.getByRole('link', { name }).first().click();
export const shows = (locator, text) =>
  eventually(async () => expect(await locator.innerText()).toMatch(text));

/** Fills the open dialog in, confirms it, and holds its preview and its report to these. */
export async function confirm(page, preview, report) {
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Note').fill('from the console');
  await shows(dialog.getByRole('status'), preview);
  await press(dialog, 'Confirm');
  await shows(dialog, report);
  await press(dialog, 'Close');
}
