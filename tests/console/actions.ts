import type { Locator, Page } from 'playwright-core';
import type { Scene } from '../support/scene';
import { gate, type World } from '../support/world';
import { button, type OpenTab, type TabOptions } from './browser';

/** Opens tabs in a scene's workspace, as the operator unless told otherwise. */
export const tabsOf =
  (world: World, openTab: OpenTab) =>
  ({ workspaceId }: Pick<Scene, 'workspaceId'>, options?: TabOptions) =>
    openTab(world.stack.url, { cookie: world.operatorCookie, workspaceId, ...options });

export const row = (page: Page, text: string) => page.getByRole('row').filter({ hasText: text });
export const dialog = (page: Page) => page.getByRole('dialog');
const SECTIONS = {
  Connections: [
    'Models',
    'MCP servers',
    'APIs',
    'Databases',
    'Runtimes',
    'Channels',
    'Mail',
    'Mailboxes',
    'Credentials',
    'Secrets',
    'Triggers',
    'Embeds',
  ],
  Settings: [
    'Workspace',
    'Members',
    'Groups',
    'Away',
    'Configs',
    'Service accounts',
    'API keys',
    'Audit log',
    'Profile',
    'Usage',
    'Budgets',
  ],
};

/** By the sidebar, and from there by the page of Connections or Settings. */
export async function goTo(page: Page, name: string) {
  const follow = (list: string, entry: string) =>
    page.getByRole('navigation', { name: list }).getByRole('link', { name: entry, exact: true }).click();
  const section = Object.entries(SECTIONS).find(([, entries]) => entries.includes(name))?.[0];
  await follow('Main', section ?? name);
  if (!section) return;
  await page.getByRole('heading', { name: section, level: 1 }).waitFor();
  await follow(section, name);
}

export const item = (page: Page, name: string) => page.getByRole('menuitem', { name, exact: true });

export async function act(page: Page, of: string, action: string) {
  await button(page, `Actions for ${of}`).click();
  await item(page, action).click();
}

export async function fill(within: Locator | Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields))
    await within.getByLabel(label, { exact: true }).fill(text);
}

/** Presses a dialog's button, and waits for it to close. */
export async function confirm(page: Page, label: string) {
  await button(dialog(page), label).click();
  await dialog(page).waitFor({ state: 'detached' });
}

export async function chooseFile(page: Page, name: string, text: string | Buffer) {
  await page
    .locator('input[type=file]')
    .first()
    .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
}

export async function stored(s: Pick<Scene, 'gql'>, name = 'main', kind?: string) {
  const query = `query ($name: String!, $kind: DefinitionKind) { definition(name: $name, kind: $kind) { version trusted trustedVersion document } }`;
  return (await s.gql(query, { name, kind })).definition;
}

export const link = (page: Page, name: string | RegExp) => page.getByRole('link', { name, exact: true });
export const box = (page: Page, name: RegExp) => page.getByRole('application').getByRole('button', { name });

export async function pickFromMenu(page: Page, name: string): Promise<void> {
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name }).click();
}

export async function say(page: Page, message: string): Promise<void> {
  await button(page, 'Send').waitFor();
  await page.getByLabel('Message', { exact: true }).fill(message);
  await page.keyboard.press('Enter');
}

/** What is wrong with a field, as a screen reader is told. */
export function problemOf(field: Locator): Promise<string | undefined> {
  return field.evaluate(
    (input: any) => input.ownerDocument.getElementById(input.getAttribute('aria-describedby'))?.textContent,
  );
}

/** The next such operation reaches the server, but its reply does not come back whole. */
export async function loseReplyTo(page: Page, operation: string): Promise<void> {
  let lost = false;
  await page.route('**/graphql', async (route) => {
    if (lost || route.request().postDataJSON()?.operationName !== operation) return route.continue();
    lost = true;
    await route.fulfill({ response: await route.fetch(), body: '{"data":' });
  });
}

/** The next such operation is carried out, and its reply is held back until `release` is called. */
export async function holdReplyTo(page: Page, operation: string) {
  const [arrived, released] = [gate(), gate()];
  let held = false;
  await page.route('**/graphql', async (route) => {
    if (held || route.request().postDataJSON()?.operationName !== operation) return route.fallback();
    held = true;
    const response = await route.fetch();
    arrived.open();
    await released;
    await route.fulfill({ response });
  });
  return { arrived, release: () => released.open() };
}

/** With the real pointer, whose second press comes once the first has had its effect. */
export async function doubleClick(target: Locator, between: () => Promise<unknown>): Promise<void> {
  const { mouse } = target.page();
  await target.click();
  await between();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** Opens a path in a new tab of the scene's workspace. */
export type Open = (s: Scene, path: string, options?: TabOptions) => Promise<Page>;

/** It must show as text, wherever it goes. */
export const HTML = `<script>document.title = 'ran'</script><img src=x onerror="document.title = 'ran'">`;
