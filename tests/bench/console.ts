import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { chromium, type Locator, type Page, type Response } from 'playwright-core';
import { findChromium } from '../support/chromium';
import type { Scene } from '../support/scene';
import { copyVisits } from '../support/visits';
import { World } from '../support/world';

const [STEPS, VISITS] = [100, 2000];
/** The medians to stay under, in milliseconds. */
const TARGETS = { keystroke: 100, action: 500, load: 3000 };
const FIRST_PAGE_KB = 350;

const { values } = parseArgs({ options: { json: { type: 'boolean', default: false } } });

interface Figure {
  p50Ms: number;
  worstMs: number;
  targetMs: number;
}

// These run in the page, so that Playwright's own searches and round trips are not counted.
const PROBE = `
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  window.shown = async (selector, text) => {
    const found = () => [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text));
    for (const deadline = performance.now() + 30000; !found(); await new Promise(requestAnimationFrame))
      if (performance.now() > deadline) throw new Error('Never saw ' + text + ' in ' + selector);
    return painted();
  };
  window.arm = (event, selector, text) => void (window.taken = new Promise((done, fail) =>
    addEventListener(event, ({ timeStamp }) => shown(selector, text).then((at) => done(at - timeStamp), fail), { once: true, capture: true })));
  const wanted = JSON.parse(sessionStorage.wanted ?? 'null');
  if (wanted) window.taken = shown(...wanted);
`;

type Sight = [selector: string, text: string];

/** From the input event until the frame that shows `sight` has been painted. */
async function afterInput(
  page: Page,
  event: string,
  sight: Sight,
  input: () => Promise<void>,
): Promise<number> {
  await page.evaluate(`arm(...${JSON.stringify([event, ...sight])})`);
  await input();
  return page.evaluate('taken');
}

const afterClick = (target: Locator, sight: Sight) =>
  afterInput(target.page(), 'click', sight, () => target.click());

/** From the start of a full page load, with scripts cached. */
async function afterLoad(page: Page, path: string, sight: Sight): Promise<number> {
  await page.evaluate(`sessionStorage.wanted = ${JSON.stringify(JSON.stringify(sight))}`);
  await page.goto(path);
  return page.evaluate('taken');
}

async function sample(
  count: number,
  targetMs: number,
  once: (index: number) => Promise<number>,
): Promise<Figure> {
  const times: number[] = [];
  for (let index = 0; index < count; index++) times.push(Math.round(await once(index)));
  times.sort((a, b) => a - b);
  return { p50Ms: times[Math.floor(count / 2)]!, worstMs: times.at(-1)!, targetMs };
}

/** Each reads the one before, and every tenth loops. The first ends the run. */
function longWorkflow(): object[] {
  return Array.from({ length: STEPS }, (_, index) => ({
    id: `s${index}`,
    description: `Check part ${index + 1}.`,
    prompt: index === 0 ? 'Read {{input}}' : `Improve {{steps.s${index - 1}}}`,
    ...(index === 0 && { stop: { if: 'true' } }),
    ...(index % 10 === 9 && { goto: [{ to: `s${index - 3}`, when: 'it is not good yet' }] }),
  }));
}

async function measureEditor(page: Page): Promise<Record<string, Figure>> {
  const card = (number: number) => `[aria-label="Step ${number}"]`;
  const heading = (number: number) => page.locator(`${card(number)} [aria-expanded]`).first();
  const load = await sample(5, TARGETS.load, () =>
    afterLoad(page, '/workflows/main/edit?step=workflow', [card(STEPS), `part ${STEPS}.`]),
  );
  const open = await sample(9, TARGETS.action, (index) =>
    afterClick(heading(42 + index), [card(42 + index), 'Request human input']),
  );

  await page
    .locator(`${card(50)} textarea`)
    .nth(1)
    .press('End');
  const typed = ' and say what changed, in a few plain words';
  const keystroke = await sample(typed.length, TARGETS.keystroke, (index) =>
    afterInput(page, 'keydown', [`${card(50)} [aria-expanded]`, `]${typed.slice(0, index + 1)}`], () =>
      page.keyboard.type(typed[index]!),
    ),
  );

  const reorder = await sample(9, TARGETS.action, async (index) => {
    await page.locator(`[aria-label="More for step ${50 + index}"]`).click();
    return afterClick(page.locator('[role=menuitem]', { hasText: 'Move down' }), [
      card(51 + index),
      'part 50.',
    ]);
  });

  await heading(59).click();
  const drag = await sample(5, TARGETS.action, async (index) => {
    // Near the window's edge, a drag would scroll.
    await page.locator(card(59 + index)).evaluate((step) => step.scrollIntoView({ block: 'center' }));
    await page.locator(`[aria-label="Move step ${59 + index}"]`).hover();
    await page.mouse.down();
    const { x, y, height } = (await page.locator(card(60 + index)).boundingBox())!;
    await page.mouse.move(x + 20, y + height / 2, { steps: 4 });
    await page.evaluate(`shown('[aria-live]', 'At position ${60 + index} ')`);
    return afterInput(page, 'pointerup', [card(60 + index), 'part 50.'], () => page.mouse.up());
  });
  return {
    'Editor: load': load,
    'Editor: open a step': open,
    'Editor: keystroke': keystroke,
    'Editor: move a step by its menu': reorder,
    'Editor: drop a dragged step': drag,
  };
}

async function measureRun(page: Page, id: string): Promise<Record<string, Figure>> {
  const load = (view: string, sight: Sight) =>
    sample(5, TARGETS.load, () => afterLoad(page, `/runs/${id}?view=${view}`, sight));
  return {
    'Run: load the canvas': await load('canvas', ['.react-flow', `${VISITS / STEPS} visits`]),
    'Run: load the trace': await load('trace', ['[aria-label=Trace]', 'Step 50']),
    'Run: load the list': await load('list', [`[aria-label="Visit ${VISITS}"]`, `Step ${STEPS}`]),
    'Run: open a visit': await sample(9, TARGETS.action, (index) => {
      const number = VISITS - 1 - index;
      return afterClick(page.locator(`[aria-posinset="${number}"] a`), [
        `[aria-label="Visit ${number}"]`,
        'Step',
      ]);
    }),
  };
}

async function firstPageKb(page: Page): Promise<number> {
  const scripts: Response[] = [];
  page.on('response', (response) => response.url().endsWith('.js') && scripts.push(response));
  await page.goto('/');
  await page.getByRole('table').waitFor();
  const bodies = await Promise.all(scripts.map((script) => script.body()));
  return Math.round(bodies.reduce((sum, body) => sum + gzipSync(body).length, 0) / 1000);
}

async function measure(world: World, s: Scene, page: Page) {
  const { id } = await s.run({ steps: longWorkflow() });
  await copyVisits(world.stack, id, VISITS, STEPS);
  await page.addInitScript(`${PROBE}; localStorage['forge.workspace'] = '${s.workspaceId}'`);
  const scriptKb = await firstPageKb(page);
  return { scriptKb, figures: { ...(await measureRun(page, id)), ...(await measureEditor(page)) } };
}

async function main(): Promise<void> {
  const world = new World();
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    await world.open({ console: true });
    const { url } = world.stack;
    const context = await browser.newContext({ baseURL: url, viewport: { width: 1280, height: 800 } });
    const [name = '', value = ''] = world.operatorCookie.split('=');
    await context.addCookies([{ name, value, url }]);
    const { scriptKb, figures } = await measure(world, await world.scene(), await context.newPage());
    const machine = `${cpus().length} x ${cpus()[0]?.model}, Chromium ${browser.version()}, load ${loadavg()[0]!.toFixed(1)}`;
    if (values.json) console.log(JSON.stringify({ figures, scriptKb, machine }));
    else {
      console.log(`The console at ${STEPS} steps and ${VISITS} visits, from input to paint. ${machine}`);
      console.table(figures);
      console.log(`First page: ${scriptKb} KB of gzipped script (target: under ${FIRST_PAGE_KB})`);
    }
    const isSlow = Object.values(figures).some(({ p50Ms, targetMs }) => p50Ms > targetMs);
    if (isSlow || scriptKb >= FIRST_PAGE_KB) process.exitCode = 1;
  } finally {
    await browser.close();
    await world.close();
  }
}

void main();
