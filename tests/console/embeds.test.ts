import type { Page } from 'playwright-core';
import { defineEmbed } from '../serving/visitor';
import { startTlsFront } from '../support/tls-front';
import { gate, useWorld } from '../support/world';
import { confirm, dialog, fill, link, pickFromMenu, row, tabsOf } from './actions';
import { axeFindings, button, expectAccessible, group, see, useBrowser } from './browser';

const world = useWorld({ console: true });
const openTab = useBrowser();
const tabIn = tabsOf(world, openTab);

/** A shop on another loopback address, whose styles would wreck anything that they reached. */
async function visit(address: string, snippet: string, phone = false): Promise<Page> {
  const body = `<!doctype html><html lang="en"><title>Shop</title><meta name="viewport" content="width=device-width">
    <style>button, iframe, forge-chat, textarea { display: none !important }</style><h1>Shop</h1>${snippet}`;
  const { url } = await world.api(() => ({ headers: { 'content-type': 'text/html' }, body }), address);
  const page = await openTab(url, { phone, guestOf: world.stack.url });
  await page.goto('/');
  return page;
}

it('chats on an allowed site, keeps the conversation, is refused on another, and stops on revoke', async () => {
  const shown = gate();
  async function* reply() {
    yield 'It is **on its way**. ';
    await shown;
    yield '<img src=x onerror=alert(1)> ![map](http://127.0.0.9/map.png)';
  }
  const s = await world.scene({
    model: ({ prompt }) => (prompt === 'Thanks' ? 'Welcome.' : { chunks: reply() }),
  });
  await s.define([{ kind: 'agent' }]);
  const { key, snippet } = await defineEmbed(s, {
    title: 'Help',
    sites: ['http://127.0.0.2/'],
    greeting: 'Hello!',
    theme: { mode: 'dark' },
    starters: ['Where is my order?'],
  });
  const page = await visit('127.0.0.2', snippet);
  const chat = page.frameLocator('iframe').locator('main');
  await button(page, 'Help').waitFor();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await see(chat, 'Hello!');
  expect(await chat.evaluate((main) => getComputedStyle(main).backgroundColor)).toBe('rgb(23, 24, 28)');
  await button(chat, 'Where is my order?').click();
  await chat.locator('strong', { hasText: 'on its way' }).waitFor();
  shown.open();
  await see(chat, '[image: map]');
  await chat.locator('[aria-busy=true]').waitFor({ state: 'detached' });
  expect(await chat.locator('img').count()).toBe(0);
  const off = { enabled: false };
  expect(await axeFindings(page, { rules: { region: off, 'landmark-one-main': off } })).toEqual([]);
  await page.reload();
  await button(page, 'Help').click();
  await see(chat, 'on its way');
  await chat.locator('textarea:focus').waitFor();
  await page.keyboard.type('Thanks');
  await page.keyboard.press('Enter');
  await see(chat, 'Welcome.');
  expect([s.requests[1]!.messages.length, await page.context().cookies()]).toEqual([3, []]);
  await page.keyboard.press('Escape');
  await page.locator('iframe').waitFor({ state: 'hidden' });
  await page.keyboard.press('Enter');

  const other = await visit(
    '127.0.0.3',
    `${snippet}<iframe style="display: block !important" src="${world.stack.url}/embed/${key}"></iframe>`,
  );
  await see(other.frameLocator('iframe').locator('body'), 'not available on this site');
  expect(await other.locator('forge-chat').count()).toBe(0);

  const phone = await visit('127.0.0.2', snippet, true);
  await button(phone, 'Help').tap();
  await see(phone.frameLocator('iframe').locator('main'), 'Hello!');
  expect(await phone.locator('iframe').boundingBox()).toEqual({ x: 0, y: 0, ...phone.viewportSize() });

  await button(phone.frameLocator('iframe').locator('main'), 'Close').tap();
  await phone.reload();
  await button(phone, 'Help').waitFor();

  await s.gql('mutation { revokeEmbed(name: "help") { id } }');
  await button(phone, 'Help').tap();
  await see(phone.frameLocator('iframe').locator('body'), 'no longer available');
  await button(phone, 'Help').tap();
  await phone.locator('iframe').waitFor({ state: 'hidden' });
  await see(chat, 'This chat is no longer available.');
  expect(await chat.getByLabel('Message').count()).toBe(0);
});

it('keeps a refusal, a new conversation and one copy of a message, on an https site that denies the frame storage', async () => {
  const s = await world.scene({ model: ({ prompt }) => `Heard ${prompt}` });
  await s.define([{ kind: 'agent' }]);
  const { snippet } = await defineEmbed(s, {
    title: 'Help',
    sites: ['127.0.0.2'],
    limits: { messagesPerVisitor: 3, messageChars: 20 },
  });
  const shop = await world.api(() => ({
    headers: { 'content-type': 'text/html' },
    body: `<!doctype html><title>Shop</title><h1>Shop</h1>${snippet}`,
  }));
  const front = await startTlsFront(shop.url, '127.0.0.2');
  try {
    const page = await openTab(`https://${front.host}`, { guestOf: world.stack.url });
    // As a browser that blocks third-party storage does it.
    await page.addInitScript(`if (window !== top) for (const name of ['localStorage', 'sessionStorage', 'indexedDB'])
      Object.defineProperty(window, name, { get() { throw new DOMException('Access is denied', 'SecurityError'); } });`);
    await page.clock.install();
    const chat = page.frameLocator('iframe').locator('main');
    const open = async () => {
      await page.goto('/');
      await button(page, 'Help').click();
      await chat.getByLabel('Message').waitFor();
    };
    const send = async (text: string) => {
      await chat.getByLabel('Message').fill(text);
      await button(chat, 'Send').click();
    };
    const said = () => group(chat, 'You').allInnerTexts();
    const expectLasting = async (refusal: string) => {
      await see(chat, refusal);
      const looked = page.waitForResponse('**/chat');
      await page.clock.fastForward(10_000);
      await (await looked).finished();
      expect(await chat.getByRole('alert').innerText()).toContain(refusal);
    };

    await open();
    await expect(chat.evaluate(() => (globalThis as any).localStorage)).rejects.toThrow('Access is denied');
    await page.route(
      '**/messages',
      async (route) => route.fulfill({ response: await route.fetch(), body: '{' }),
      { times: 1 },
    );
    await send('One');
    await expectLasting('cannot be reached');
    await button(chat, 'Send').click();
    await see(chat, 'Heard One');
    expect([await said(), s.prompts]).toEqual([['One'], ['One']]);

    await open();
    await see(chat, 'Heard One');
    await button(chat, 'New conversation').click();
    await group(chat, 'You').waitFor({ state: 'detached' });
    await send('Far too long for this chat');
    await expectLasting('to 20 characters');
    expect(await said()).toEqual([]);
    await open();
    expect(await said()).toEqual([]);
    await send('Two');
    await see(chat, 'Heard Two');
    expect(s.requests[1]!.messages).toHaveLength(1);

    await chat.locator('[aria-busy=true]').waitFor({ state: 'detached' });
    await send('Three');
    await see(chat, 'Heard Three');
    await send('Four');
    await expectLasting('come back tomorrow');
    expect([await said(), await chat.getByLabel('Message').inputValue()]).toEqual([['Two', 'Three'], 'Four']);
  } finally {
    front.close();
  }
});

it('is made, previewed, read and revoked in the console', async () => {
  const s = await world.scene();
  await s.define([{ kind: 'agent' }]);
  const page = await tabIn(s);
  const preview = page.frameLocator('iframe').locator('main');
  await page.goto('/agents/main');
  await pickFromMenu(page, 'Call it from code');
  await see(group(dialog(page), 'The openai client'), `${world.stack.url}/v1`);
  await page.keyboard.press('Escape');
  await pickFromMenu(page, 'Embeds');
  await link(page, 'New embed').click();
  await fill(page, { Name: 'Shop help' });
  await page.getByRole('combobox', { name: 'Allowed sites' }).fill('https://Example.com/');
  await button(page, 'Create').click();
  await see(group(page, 'Allowed sites'), /^Allowed sitesexample\.com$/);
  await see(group(page, 'Paste this into each page'), '/loader.js" async>');
  await preview.getByLabel('Message').fill('Hello there');
  await button(preview, 'Send').click();
  await see(group(preview, 'Reply'), 'ok');
  await expectAccessible(page);
  await page.getByRole('navigation', { name: 'Sections' }).getByText('Settings').click();
  await fill(page, { Greeting: 'Not saved yet' });
  await see(preview, 'Not saved yet');
  await expectAccessible(page);
  await button(page, 'Save').click();
  await group(page, 'Paste this into each page').waitFor();
  await page.getByRole('navigation', { name: 'Sections' }).getByText('Usage').click();
  await see(page, 'Today it has taken 1 of 500 messages, and spent $0.00002 of $5.00.');
  await link(page, 'Conversations').click();
  await row(page, 'Hello there').click();
  await group(page, 'Message from a visitor').waitFor();
  await button(page, 'Revoke').click();
  await confirm(page, 'Revoke');
  await page.getByRole('navigation', { name: 'Sections' }).getByText('Settings').click();
  await see(page, 'cannot be changed');
});
