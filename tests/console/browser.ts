import { AxeBuilder } from '@axe-core/playwright';
import { type Browser, chromium, type Locator, type Page, type WebSocketRoute } from 'playwright-core';
import { findChromium } from '../support/chromium';

export interface TabOptions {
  /** A person's session. Default: signed out. */
  cookie?: string;
  workspaceId?: string;
  phone?: boolean;
  /** The tab is on a site that embeds this server, whose refusals are no faults. */
  guestOf?: string;
}

export type OpenTab = (url: string, options?: TabOptions) => Promise<Page>;

/**
 * One Chromium for a test file. Each tab has a profile of its own and closes with its test, which fails if the
 * page logged an error, threw, or asked another origin for anything. A tab starts blank: `goto` takes a path.
 */
export function useBrowser(): OpenTab {
  let browser: Browser;
  let faults: string[] = [];

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium() });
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
      const isRefusal = guestOf && /status of (403|410)/.test(message.text());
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

/** Runs axe on the screen as it is, in light and in dark, and checks that it does not scroll sideways. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    // Only colours differ between the two. The legacy mode spares a second page, and the console has no frames.
    const axe = new AxeBuilder({ page }).setLegacyMode();
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${colorScheme}, ${id}: ${html}\n${failureSummary}`),
    );
    expect(found).toEqual([]);
  }
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(
    page.viewportSize()!.width,
  );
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
