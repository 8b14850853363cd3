// Takes every picture of the manual, by following the guides in the running product: `npm run screenshots`.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSetupLink } from '@forge/host';
import { chromium, type Page } from 'playwright-core';
import { followPlan, planned, propose } from '../copilot/forge';
import { build, makeRunFolder, ROOT } from '../support/build';
import { findChromium } from '../support/chromium';
import { startModelServer } from '../support/model-server';
import { connectModel, shopModel } from './model';
import { type InConsole, Reader } from './reader';

const FOLDER = join(ROOT, 'docs/images');
/** The console's manual shows every picture in this shape. */
const VIEWPORT = { width: 1280, height: 800 };
const GUIDES = ['first-agent', 'payment', 'oauth-webhook', 'production'];

const see = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();

async function say(page: Page, message: string): Promise<void> {
  await page.getByLabel('Message', { exact: true }).fill(message);
  await page.keyboard.press('Enter');
}

/** By the name of each picture, how to bring the console to it. */
function views(page: Page, reader: Reader): InConsole {
  const newestRun = async () => (await reader.forge.gql('{ runs { nodes { id } } }')).runs.nodes[0].id;
  return {
    async 'connect-model'() {
      await page.goto('/connections');
      await page
        .getByRole('link', { name: /^Models/ })
        .last()
        .click();
      await page.getByRole('button', { name: 'Connect a model' }).click();
      await page.getByLabel('API key').fill('a key that is never saved');
    },
    async chat() {
      await page.goto('/agents/support');
      await page.getByRole('link', { name: 'Chat', exact: true }).click();
      await say(page, 'Can I still return a kettle that came a month ago?');
      await see(page, /return label/);
    },
    async trace() {
      await page.goto(`/runs/${await newestRun()}`);
      await page.getByText('Trace', { exact: true }).click();
      await see(page, /search/i);
    },
    async approval() {
      await page.goto('/inbox');
      await page.getByRole('list', { name: 'Approvals' }).getByRole('link').click();
      await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
    },
    async 'unknown-outcome'() {
      await page.goto(`/runs/${await newestRun()}`);
      await page.getByRole('button', { name: 'Take as done' }).waitFor();
    },
    async api() {
      await page.goto('/settings/apis/shop');
      await see(page, 'refundOrder');
    },
    async workflow() {
      await page.goto('/workflows/returns');
      await see(page, 'Leave any other to the staff');
    },
    async replay() {
      const { replays } = await reader.forge.gql('{ replays { nodes { id } } }');
      await page.goto(`/replays/${replays.nodes[0].id}`);
      await see(page, /refundOrder/);
    },
    async 'sign-on'() {
      await page.context().clearCookies();
      await page.goto('/');
      await see(page, 'Continue with Shop accounts');
    },
    async editor() {
      await reader.type('forge apply examples/refund-triage.yaml');
      await page.goto('/workflows/refund-triage/edit?step=workflow&view=canvas&open=triage');
      await see(page, 'Decide whether a refund is due');
    },
    async forge() {
      const { definition } = await reader.forge.gql('{ definition(name: "returns") { document } }');
      const [lookup, refund, ticket] = definition.document.steps;
      const steps = [lookup, { ...refund, approval: { approvers: ['admin'], timeout: '2d' } }, ticket];
      const request = 'In returns, have an admin approve each refund within two days.';
      await page.goto('/forge');
      await say(page, planned(request, [propose({ ...definition.document, steps })]));
      await page.getByRole('button', { name: 'Allow', exact: true }).waitFor();
      await page.locator('[data-step]').first().waitFor();
      await page.getByRole('log').getByText(request).scrollIntoViewIfNeeded();
    },
  };
}

async function save(page: Page, name: string): Promise<void> {
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  await page.mouse.move(VIEWPORT.width - 1, VIEWPORT.height - 1);
  await page.waitForLoadState('networkidle');
  // The canvas fits itself to its box a few frames after it appears.
  await page.waitForTimeout(700);
  const browser = await page.context().newCDPSession(page);
  const { data } = await browser.send('Page.captureScreenshot', { format: 'webp', quality: 85 });
  writeFileSync(join(FOLDER, `${name}.webp`), data, 'base64');
  console.log(`docs/images/${name}.webp`);
}

async function setUpAccount(page: Page, link: string): Promise<void> {
  await page.goto(link);
  await page.getByLabel('Name').fill('Shop owner');
  await page.getByLabel('Email').fill('owner@shop.example');
  await page.getByLabel('Password').fill('a password for pictures');
  await page.getByRole('button', { name: 'Create account' }).click();
  await see(page, 'Start from an example');
}

async function main(): Promise<void> {
  await build('api', 'worker', 'cli', 'console');
  const model = await startModelServer((request) =>
    request.tools.includes('propose_change') ? followPlan(request) : shopModel(request),
  );
  const reader = await Reader.arrive({}, { preferredShopPort: 4800 });
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu'] });
  try {
    await reader.follow('set-up');
    const page = await browser.newPage({
      baseURL: reader.forge.url,
      viewport: VIEWPORT,
      reducedMotion: 'reduce',
    });
    page.setDefaultTimeout(15_000);
    await setUpAccount(page, readSetupLink(reader.forge.home)!);

    const left = new Map(Object.entries(views(page, reader)));
    const stale = readdirSync(FOLDER).filter((file) => !left.has(file.replace('.webp', '')));
    const take = async (name: string) => {
      // The picture is saved even so, as it shows what went wrong.
      await left.get(name)!().catch((error: unknown) => {
        console.error(`The console did not reach ${name}:`, error);
        process.exitCode = 1;
      });
      await save(page, name);
      left.delete(name);
    };
    const inConsole: InConsole = Object.fromEntries([...left.keys()].map((name) => [name, () => take(name)]));
    inConsole['connect-model'] = async () => {
      await take('connect-model');
      await connectModel(reader, model.url, { id: 'small', price: { input: 1.25, output: 10 } });
    };
    const session = await page.context().cookies();
    inConsole['forge members list'] = async () => {
      await reader.signOn();
      // The picture of the sign-in page signs this browser out.
      await page.context().addCookies(session);
    };
    for (const guide of GUIDES) await reader.follow(guide, inConsole);
    // Those of the other pages.
    for (const name of left.keys()) await take(name);
    for (const file of stale) rmSync(join(FOLDER, file));
  } finally {
    await Promise.all([browser.close(), reader.leave(), model.close()]);
  }
}

const runFolder = makeRunFolder();
void main().finally(() => rmSync(runFolder, { recursive: true, force: true }));
