import { readFileSync } from 'node:fs';
import type { Result, RunOptions } from 'axe-core';
import { type Browser, chromium, type Locator, type Page, type WebSocketRoute } from 'playwright-core';
import { findChromium } from '../support/chromium';
import { until } from '../support/until';

export interface TabOptions {
  /** A person's session. Default: signed out. */
  cookie?: string;
  workspaceId?: string;
  phone?: boolean;
  /** The tab is on a site that embeds this server, whose refusals are no faults. */
  guestOf?: string;
}

const THRIFTY = [
  // Without a graphics card, Chromium would emulate one, which costs a quarter of its time.
  '--disable-gpu',
  '--in-process-gpu',
  '--disable-software-rasterizer',
  // A tab lives for seconds, too few to earn back what it costs to optimise its code.
  '--js-flags=--no-opt --no-maglev --single-threaded-gc --min-semi-space-size=32',
];

export type OpenTab = (url: string, options?: TabOptions) => Promise<Page>;

/**
 * One Chromium for a test file. Each tab has a profile of its own and closes with its test, which fails if the
 * page logged an error, threw, or asked another origin for anything. A tab starts blank: `goto` takes a path.
 */
export function useBrowser(): OpenTab {
  let browser: Browser;
  let faults: string[] = [];

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: THRIFTY });
  });
  afterEach(async () => {
    const seen = faults;
    faults = [];
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(seen).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async (url, { cookie, workspaceId, phone = false, guestOf } = {}) => {
    const { origin } = new URL(url);
    const context = await browser.newContext({
      baseURL: url,
      viewport: phone ? { width: 375, height: 720 } : { width: 1280, height: 800 },
      isMobile: phone,
      hasTouch: phone,
      reducedMotion: 'reduce',
      // The certificate of a test's https site is its own.
      ignoreHTTPSErrors: true,
      storageState: {
        cookies: [],
        origins: workspaceId
          ? [{ origin, localStorage: [{ name: 'forge.workspace', value: workspaceId }] }]
          : [],
      },
    });
    const [name, value] = cookie?.split('=') ?? [];
    if (name && value) await context.addCookies([{ name, value, url }]);

    const own = faults;
    const page = await context.newPage();
    page.on('console', (message) => {
      const isRefusal = guestOf && /status of (403|410|413|429)/.test(message.text());
      if (message.type() === 'error' && !isRefusal) own.push(message.text());
    });
    page.on('pageerror', (error) => own.push(error.stack ?? error.message));
    page.on(
      'request',
      (request) =>
        ![origin, guestOf].includes(new URL(request.url()).origin) && own.push(`Asked for ${request.url()}`),
    );
    return page;
  };
}

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

/** What axe finds on the page and in its frames. A frame that it cannot enter is a finding too. */
export async function axeFindings(page: Page, options: RunOptions): Promise<string[]> {
  for (const frame of page.frames()) {
    if (await frame.evaluate('!window.axe'))
      await frame.evaluate(`${AXE};axe.configure({ allowedOrigins: ['<unsafe_all_origins>'] })`);
  }
  const found = await page.evaluate<Result[]>(
    `axe.run(${JSON.stringify({ ...options, resultTypes: ['violations'] })}).then(({ violations, incomplete }) =>
      [...violations, ...incomplete.filter(({ id }) => id === 'frame-tested')])`,
  );
  return found.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
  );
}

/** Runs axe on the screen as it is, in light and in dark, and checks that it does not scroll sideways. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    await until(() =>
      page.evaluate('!document.getAnimations().some((each) => each instanceof CSSTransition)'),
    );
    // Only colours differ between the two.
    const rules = colorScheme === 'dark' ? { runOnly: 'color-contrast' } : {};
    expect([colorScheme, await axeFindings(page, rules)]).toEqual([colorScheme, []]);
  }
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(
    page.viewportSize()!.width,
  );
  // Set SCREENSHOTS to a folder, to look at every screen that a test checks.
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${Date.now()}.png` });
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true });
}

export function group(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole('group', { name, exact: true });
}

/** Waits until the text is on the screen. */
export function see(within: Page | Locator, text: string | RegExp): Promise<void> {
  return within.getByText(text).filter({ visible: true }).first().waitFor();
}

export function seeRunStatus(page: Page, status: string): Promise<void> {
  return see(page.getByRole('status', { name: 'Run status' }), status);
}

/** Stands between a page and its websocket. Call it before `goto`. */
export async function tapSocket(page: Page): Promise<{ cut(): Promise<void>; mend(): void }> {
  let open: WebSocketRoute[] = [];
  let isCut = false;
  const drop = (socket: WebSocketRoute) => socket.close({ code: 4000 });
  await page.routeWebSocket('**/graphql', async (socket) => {
    if (isCut) return drop(socket);
    socket.connectToServer();
    open.push(socket);
  });
  return {
    async cut() {
      isCut = true;
      await Promise.all(open.map(drop));
      open = [];
      await see(page, 'Reconnecting to Forge');
    },
    mend: () => void (isCut = false),
  };
}
