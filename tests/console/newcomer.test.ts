import { gzipSync } from 'node:zlib';
import type { Page, Response } from 'playwright-core';
import { apply, workflow } from '../definitions/helpers';
import { addPerson, addWorkspace, invite, operator, OPERATOR_EMAIL, PASSWORD } from '../support/people';
import { type Stack, startStack } from '../support/stack';
import { until } from '../support/until';
import { button, expectAccessible, see, seeRunStatus, useBrowser } from './browser';

const openTab = useBrowser();
let stack: Stack;

beforeAll(async () => {
  stack = await startStack({ console: true });
});
afterAll(() => stack?.stop());

async function signIn(page: Page, email: string, password = PASSWORD) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(password);
  await button(page, 'Sign in').click();
}

// First, as the set-up link works once. The others complete the set-up themselves if it has not run.
test('a newcomer with no model goes from the set-up link to a run that succeeds', async () => {
  const page = await openTab(stack.url);
  await page.goto(stack.setupLink);
  await page.getByLabel('Name').fill('operator');
  await page.getByLabel('Email').fill(OPERATOR_EMAIL);
  await page.getByLabel('Password').fill('short');
  await button(page, 'Create account').click();
  await see(page, 'Use at least 8 characters.');
  await expectAccessible(page);
  await page.getByLabel('Password').fill(PASSWORD);
  await button(page, 'Create account').click();

  const hello = page.getByRole('article', { name: 'Hello, Forge' });
  await see(hello, 'No model needed');
  await expectAccessible(page);
  await button(hello, 'Add and run').click();

  const dialog = page.getByRole('dialog', { name: 'Run Hello, Forge' });
  expect(await dialog.getByLabel('who').inputValue()).toBe('world');
  await dialog.getByLabel('seats').fill('four');
  await button(dialog, 'Run').click();
  await see(dialog, 'Enter a number');
  await expectAccessible(page);
  await dialog.getByLabel('seats').fill('4');
  await button(dialog, 'Run').click();

  const card = page.getByRole('article', { name: 'Book 4 seats for $50?' });
  await see(page, 'Waiting for a decision from operator');
  await page.getByRole('link', { name: 'Inbox 1' }).waitFor();
  await expectAccessible(page);
  await button(card, 'Approve').click();
  await seeRunStatus(page, 'Succeeded');
  await see(page.getByRole('region', { name: 'Output' }), 'Hello, world!');

  await page.goto(stack.setupLink);
  await see(page, 'Forge is already set up');
});

test('the first page loads under 350 KB of gzipped script', async () => {
  const page = await openTab(stack.url, await operator(stack));
  const scripts: Response[] = [];
  page.on('response', (response) => response.url().endsWith('.js') && scripts.push(response));
  await page.goto('/');
  await see(page, 'Start from an example');
  const bodies = await Promise.all(scripts.map((script) => script.body()));
  const bytes = bodies.reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(350_000);
  const main = scripts.find((script) => script.url().includes('/index-'));
  expect(main?.headers()['content-encoding']).toMatch(/^(br|gzip)$/);
});

test('an empty page leads to its guide, which the console serves with its pictures and its links', async () => {
  const page = await openTab(stack.url, await operator(stack));
  const title = (name: string) => page.getByRole('heading', { level: 1, name }).waitFor();
  await page.goto('/agents');
  await page.getByRole('link', { name: 'Follow a ten-minute guide' }).click();
  await title('Your first agent');
  const picture = page.getByRole('img', { name: /form for a provider/ });
  await until(() => picture.evaluate((image: any) => image.naturalWidth > 0));
  await expectAccessible(page);

  await page.getByRole('link', { name: 'trusted', exact: true }).click();
  await page.waitForURL('/manual/operating/access#trust');
  const heading = page.getByRole('heading', { name: 'Trust', exact: true });
  await until(async () => Math.abs((await heading.boundingBox())!.y) < 200);

  await page.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('link').click();
  await page.getByRole('link', { name: 'The examples' }).click();
  await page.getByRole('link', { name: 'hello', exact: true }).click();
  await see(page, 'name: hello');
  await page.goto('/manual/guides/nothing');
  await title('Page not found');
});

test('signing in leads to the page that was asked for, and never to another site', async () => {
  const { email } = await addPerson(stack, 'member');
  const page = await openTab(stack.url);
  await page.goto('/runs?status=failed');
  await signIn(page, email, 'not the password');
  await page.getByRole('alert').waitFor();
  await expectAccessible(page);
  await signIn(page, email);
  await page.waitForURL('/runs?status=failed');

  await button(page, 'Account: member').click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await page.waitForURL('/sign-in');
  await page.goto(`/sign-in?next=${encodeURIComponent('//127.0.0.1:9/')}`);
  await signIn(page, email);
  await page.waitForURL('/workflows');

  await stack.sql('DELETE FROM sessions WHERE user_id = (SELECT id FROM users WHERE email = $1)', [email]);
  await page.getByRole('link', { name: 'Sign in as someone else' }).click();
  await page.waitForURL('/sign-in?next=%2Fworkflows');
});

test('an invitation makes an account, once, and a viewer is offered nothing to run', async () => {
  await apply(stack, [workflow('shared')]);
  const token = await invite(stack, 'viewer@example.test', 'viewer');
  const page = await openTab(stack.url);
  await page.goto(`/invite#${token}`);
  await page.getByLabel('Name').fill('viewer');
  await page.getByLabel('Password').fill(PASSWORD);
  await expectAccessible(page);
  await button(page, 'Join workspace').click();
  await page.getByRole('link', { name: 'shared' }).waitFor();
  expect(await page.getByRole('button', { name: /run/i }).count()).toBe(0);

  await page.goto(`/invite#${token}`);
  await see(page, 'This invitation has been used');
});

test('a list keeps its workspace, its page and its search through a reload', async () => {
  const { operatorKey: key } = await addWorkspace(stack, 'second');
  const names = Array.from({ length: 30 }, (_, index) => `job-${1000 + index}`);
  await apply(
    stack,
    names.map((name) => workflow(name)),
    { key },
  );
  const page = await openTab(stack.url, await operator(stack));
  const links = page.getByRole('table').getByRole('link');
  const listed = (count: number) =>
    until(async () => (await links.count()) === count && links.allTextContents());

  await page.goto('/workflows');
  await page.getByRole('button', { name: /^Workspace:/ }).click();
  await expectAccessible(page);
  await page.getByRole('menuitem', { name: /second/ }).click();
  await button(page, 'Workspace: second').waitFor();
  const first = await listed(25);
  await button(page, 'Next').click();
  await listed(5);
  await page.reload();
  expect([...first, ...(await listed(5))].sort()).toEqual(names);

  await page.getByLabel('Search workflows').fill('1001');
  await page.waitForURL('/workflows?q=1001');
  await page.reload();
  expect(await listed(1)).toEqual(['job-1001']);
  await page.goBack();
  expect(await listed(25)).toEqual(first);
  expect(await page.getByLabel('Search workflows').inputValue()).toBe('');
});
