import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { parse } from 'yaml';
import { ROOT } from '../support/build';
import { type HttpServer, startHttpServer } from '../support/http-server';
import { until } from '../support/until';
import { copyVisits } from '../support/visits';
import { gate, never, useWorld } from '../support/world';
import { box, tabsOf } from './actions';
import { showsBlocks } from './blocks';
import { button, expectAccessible, group, see, seeRunStatus, tapSocket, useBrowser } from './browser';
import { recoversRuns } from './recovering';

const env: Record<string, string> = {};
let searxng: HttpServer;

beforeAll(async () => {
  const results = [{ title: 'Solar', url: 'https://energy.example/solar', content: 'Spain: 45 TWh' }];
  searxng = await startHttpServer(() => ({ body: { results } }));
  env.FORGE_SEARXNG_URL = searxng.url;
});
afterAll(() => searxng.close());
const world = useWorld({ console: true, env });
const tabIn = tabsOf(world, useBrowser());

const inputSchema = {
  properties: { amount: { type: 'number' }, 'bank.note': { type: 'string' } },
  required: ['amount'],
};
const tools = { pay: { handler: ({ amount }: any) => `paid ${amount}`, inputSchema } };
const asks = { tools, toolOptions: { pay: { approval: true } } };
const pay = { id: 'pay', tool: 'billing/pay', args: { amount: 5, 'bank.note': 'one\r\ntwo' } };

describe('after an outage', () => recoversRuns(world, tabIn));

describe('the run view', () => {
  it('has no gap or repeat after a reload at token 50 of 200, or after a dropped connection', async () => {
    const tokens = Array.from({ length: 200 }, (_, index) => `t${index + 1} `);
    const holds = new Map([50, 100, 150, 200].map((count) => [count, gate()]));
    async function* chunks() {
      for (const [index, token] of tokens.entries()) {
        yield token;
        await holds.get(index + 1);
      }
    }
    const s = await world.scene({ model: () => ({ chunks: chunks() }) });
    const id = await s.begin({ kind: 'agent' }, { input: 'Count.' });
    const page = await tabIn(s);
    const socket = await tapSocket(page);
    const expectReply = async (count: number) => {
      await see(group(page, 'Reply'), `t${count}`);
      expect(await group(page, 'Reply').innerText()).toBe(tokens.slice(0, count).join('').trim());
    };

    await page.goto(`/runs/${id}`);
    await expectReply(50);
    await page.reload();
    await expectReply(50);
    holds.get(50)!.open();
    await expectReply(100);

    await socket.cut();
    holds.get(100)!.open();
    await until(async () => (await s.read(id)).visits[0].calls[0].text.includes('t150'));
    socket.mend();
    await expectReply(150);
    holds.get(150)!.open();
    await expectReply(200);
    await expectAccessible(page);

    holds.get(200)!.open();
    await seeRunStatus(page, 'Succeeded');
    await expectReply(200);
  });

  it("shows a model's HTML as text, and loads none of its images", async () => {
    const html = `<script>document.title = 'ran'</script>\n\n<img src=x onerror="document.title = 'ran'"> **bold**`;
    const text = `${html}\n\n![chart](http://127.0.0.1:9/chart.png) [click](javascript:alert(1))`;
    const s = await world.scene({ model: () => text });
    const { id } = await s.run({ kind: 'agent' }, { input: '<b>Hello</b>' });
    const page = await tabIn(s);
    await page.goto(`/runs/${id}`);
    await see(group(page, 'Prompt'), '<b>Hello</b>');
    for (const place of [page.getByRole('region', { name: 'Output' }), group(page, 'Reply')]) {
      await see(place, "<script>document.title = 'ran'</script>");
      await see(place, '<img src=x onerror=');
      await see(place, '[image: chart]');
      expect(await place.locator('strong').innerText()).toBe('bold');
    }
    expect(await page.locator('main').locator('script, img, [href^="javascript"]').count()).toBe(0);
    expect(await page.title()).toBe('main · Forge');
  });

  it('renders the deepest Markdown that it agrees to parse', async () => {
    const s = await world.scene({ model: () => `${'*a _a '.repeat(150)}core${' a_ a*'.repeat(150)}` });
    const { id } = await s.run({ kind: 'agent' }, { input: 'Nest.' });
    const page = await tabIn(s);
    await page.goto(`/runs/${id}`);
    await see(group(page, 'Reply').locator('em'), 'core');
  });

  it('shows calls, conditions and a child run, stops, and retries only once side effects are accepted', async () => {
    const rows = Array.from({ length: 50_000 }, (_, row) => ({ row, note: 'x'.repeat(80) }));
    const s = await world.scene({ tools: { ...tools, report: { handler: () => rows, readOnly: true } } });
    await s.define([{ name: 'child', steps: [{ id: 'say', set: { word: "'hi'" } }] }]);
    const id = await s.begin({
      steps: [
        { id: 'report', tool: 'billing/report' },
        { ...pay, stop: { if: "output == 'nothing'" }, goto: 'helper' },
        { id: 'helper', call: 'child', input: 'Say hi' },
        { id: 'rest', wait: '2d' },
      ],
    });
    const page = await tabIn(s);
    const pick = (step: string) => page.getByRole('list', { name: 'Visits' }).getByText(`· ${step}`).click();
    await page.goto(`/runs/${id}`);
    await see(page, /Waiting out step rest\. (2d|1d 23h) left/);

    await pick('report');
    await see(group(page, 'Result'), 'Show more (49,950 left)');
    await pick('helper');
    await see(group(group(page, 'Call 1: child'), 'Input'), 'Say hi');
    await page.getByRole('link', { name: 'Open this run of child' }).click();
    await see(page.getByRole('region', { name: 'Output' }), '"hi"');
    await page.goBack();
    await pick('pay');
    await see(group(page, 'Arguments'), 'amount: 5');
    await see(group(page, 'Result'), 'paid 5');
    await see(group(page, 'What came next'), 'Did not hold');
    await see(group(page, 'What came next'), 'Went to step 3 (helper)');
    await see(page, 'To retry from here, stop the run or let it end.');

    await button(page, 'Stop').click();
    await button(page, 'Stop the run').click();
    await seeRunStatus(page, 'Cancelled');
    await expectAccessible(page);

    await button(page, 'Retry from here').click();
    const dialog = page.getByRole('dialog', { name: 'Retry from step 2 (pay)' });
    await see(dialog, 'billing/pay in step 2 (pay)');
    expect(await button(dialog, 'Start the retry').isDisabled()).toBe(true);
    await dialog.getByLabel('I accept that these may happen again').check();
    await button(dialog, 'Start the retry').click();
    await group(page, 'Retry of').waitFor();
    await see(page, 'Waiting out step rest');
    expect([s.received('report').length, s.received('pay').length]).toEqual([1, 2]);
  });

  it('draws 100 steps, and reaches any of 2,000 visits while drawing only those in view', async () => {
    const s = await world.scene();
    const steps = Array.from({ length: 100 }, (_, index) => ({
      id: `s${index}`,
      set: { n: '1' },
      stop: { if: 'true' },
      onError: 's0',
    }));
    const { id } = await s.run({ steps });
    await copyVisits(world.stack, id, 2000, 100);
    const page = await tabIn(s);
    await page.goto(`/runs/${id}?view=canvas`);
    await box(page, /^1\. s0.*20 visits/).click();
    await page.keyboard.press('End');
    await page.keyboard.press('Enter');
    await group(page, 'Visit 2000').waitFor();
    await button(page, 'Visit 1 of 20').click();
    await group(page, 'Visit 100').waitFor();

    await page.goto(`/runs/${id}?view=trace&visit=2000`);
    await see(page, 'Visits 1,951 to 2,000 of 2,000');
    expect(await page.getByRole('list', { name: 'Trace' }).getByRole('listitem').count()).toBe(50);

    const visits = page.getByRole('list', { name: 'Visits' });
    await page.goto(`/runs/${id}`);
    await visits.getByRole('link', { name: /^2000 .*Step 100 · s99/ }).waitFor();
    await page.goto(`/runs/${id}?visit=1000`);
    await visits.getByText('Step 99 · s98').click();
    await see(group(page, 'Visit 999'), 'Step 99 · s98');
    expect(await visits.getByRole('listitem').count()).toBeLessThan(50);
  });

  it("shows the research assistant's findings and its chart", async () => {
    const encoding = { x: { field: 'country' }, y: { field: 'twh', type: 'quantitative' } };
    const spec = { data: { values: [{ country: 'Spain', twh: 45 }] }, mark: 'bar', encoding };
    const s = await world.scene({
      model: ({ prompt, toolResults }) => {
        if (prompt.startsWith('Research')) return `**${/Spain: \d+ TWh/.exec(prompt)![0]}**`;
        return toolResults[0] ? 'Spain leads.' : { toolCalls: [{ name: 'chart/render', args: { spec } }] };
      },
    });
    await s.define([parse(await readFile(join(ROOT, 'examples/research-assistant.yaml'), 'utf8'))]);
    const page = await tabIn(s);
    await page.goto(`/runs/${await s.start({ name: 'research-assistant' })}`);
    await see(page.getByRole('region', { name: 'Output' }), 'Spain leads.');
    await see(group(page, 'findings.md').locator('strong'), 'Spain: 45 TWh');
    await until(() => page.getByAltText('chart.svg').evaluate((image: any) => image.naturalWidth > 0));
  });

  it("stays on the question being read in the agent's view when a newer run starts", async () => {
    const s = await world.scene({ tools });
    const steps = [{ ...pay, args: { amount: '{{amount}}' }, approval: true }];
    const first = await s.begin({ variables: { amount: { default: 5 } }, steps });
    const page = await tabIn(s);
    await page.goto('/workflows/main');
    await see(page.getByRole('article'), 'step 1 (pay)');
    await s.pending(await s.start({ vars: { amount: 500 } }));
    await page.getByRole('region', { name: 'Run history' }).getByRole('listitem').nth(1).waitFor();
    expect(new URL(page.url()).searchParams.get('run')).toBe(first);
    await button(page, 'Approve').click();
    await seeRunStatus(page, 'Succeeded');
    expect(s.received('pay')).toEqual([{ amount: 5 }]);
  });
});

test('the run list is live, catches up after a dropped connection, and filters', async () => {
  const s = await world.scene();
  const page = await tabIn(s);
  const socket = await tapSocket(page);
  const rows = page.getByRole('table', { name: 'Runs' }).locator('tbody tr');
  await page.goto('/runs');
  await see(page, 'No runs yet');
  await s.run({ steps: [{ id: 'say', set: { n: '1' } }] });
  await see(rows, 'Succeeded');

  await socket.cut();
  await s.run({
    steps: [{ id: 'say', set: { n: '1' }, stop: { status: 'failed', reason: 'Out of stock' } }],
  });
  socket.mend();
  await see(rows, 'Out of stock');
  await expectAccessible(page);

  await page.getByPlaceholder('Any status').click();
  await page.getByRole('option', { name: 'Failed' }).click();
  await page.waitForURL('/runs?status=failed');
  await until(async () => (await rows.count()) === 1);
  await see(rows, 'Failed');
});

describe('the Inbox', () => {
  const openFirst = (page: Page) =>
    page.getByRole('list', { name: 'Approvals' }).getByRole('link').first().click();

  it('takes a rejection with a reason and an approval, on a phone', async () => {
    const s = await world.scene({ tools });
    const page = await tabIn(s, { phone: true });
    await page.goto('/inbox');
    await see(page, 'Nothing is waiting for you');
    const rejected = await s.begin({ steps: [{ ...pay, approval: { timeout: '3h' } }] });
    await page.getByRole('link', { name: 'Inbox 1' }).waitFor();
    await openFirst(page);
    await see(page.getByRole('article'), /2h 59m left, then it expires/);
    await button(page, 'Reject').click();
    await page.getByLabel('Reason').fill('Paid last week');
    await expectAccessible(page);
    await button(page, 'Reject').click();
    await see(page, 'Rejected by operator');
    expect(await s.ended(rejected)).toMatchObject({
      status: 'rejected',
      error: { message: expect.stringContaining('Paid last week') },
    });
    expect(s.received('pay')).toEqual([]);

    const approved = await s.start();
    await page.getByRole('link', { name: 'Next waiting' }).click();
    await button(page, 'Approve').click();
    expect((await s.ended(approved)).output).toBe('paid 5');
    await page.getByText('Past', { exact: true }).click();
    await see(page.getByRole('list', { name: 'Approvals' }), 'Rejected');
    await see(page.getByRole('list', { name: 'Approvals' }), 'Approved');
  });

  it('sends edited arguments, leaves the others exactly as they were, and counts the quorum', async () => {
    const s = await world.scene({ tools });
    const second = await s.person('admin');
    const id = await s.begin({ steps: [{ ...pay, approval: { quorum: 2 } }] });
    const [question] = await s.pending(id);
    const page = await tabIn(s);
    await page.goto(`/inbox/${question.id}`);
    await button(page, 'Edit arguments').click();
    await page.getByRole('textbox', { name: 'amount' }).fill('3.5');
    await expectAccessible(page);
    await button(page, 'Approve with these arguments').click();
    await see(page, 'You have approved. It needs 1 more.');
    await see(page.getByRole('article'), '1 of 2 approvals');

    await s.decide(question.id, 'approve', { revision: 1 }, { key: second.key });
    await see(page, `Approved by ${second.name}`);
    await s.ended(id);
    expect(s.received('pay')).toEqual([{ ...pay.args, amount: 3.5 }]);
  });

  it("shows a request's long number with every digit, and its secrets by name", async () => {
    const s = await world.scene({ tools: { look: () => '{"id":9007199254740993}' } });
    await s.secret('HOOK', 'https://chat.example/hook', { hosts: ['chat.example'] });
    const http = { url: { secret: 'HOOK' }, body: { id: '{{previous.id}}', key: { secret: 'HOOK' } } };
    const id = await s.begin({
      steps: [
        { id: 'look', tool: 'billing/look' },
        { id: 'post', http, approval: true },
      ],
    });
    const [question] = await s.pending(id);
    const page = await tabIn(s);
    await page.goto(`/inbox/${question.id}`);
    await see(page.getByRole('article'), '9007199254740993');
    await see(page.getByRole('article'), 'secret HOOK');
  });

  it('tells the loser of a race who decided', async () => {
    const s = await world.scene(asks);
    const winner = await s.person('admin');
    const id = await s.begin({ steps: [pay] });
    const [question] = await s.pending(id);
    const page = await tabIn(s);
    // With no live updates, the page still offers the buttons.
    await page.routeWebSocket('**/graphql', () => undefined);
    await page.goto(`/inbox/${question.id}`);
    await button(page, 'Approve').waitFor();
    await s.decide(question.id, 'reject', {}, { key: winner.key });
    await button(page, 'Approve').click();
    await see(page, `${winner.name} already rejected this.`);
    await see(page.getByRole('article'), `Rejected by ${winner.name}`);
    expect(s.received('pay')).toEqual([]);
  });

  it('calls again, then takes the call as done with an output, when its outcome is unknown', async () => {
    const s = await world.scene({ tools: { pay: never } });
    const id = await s.begin({ steps: [pay] });
    const page = await tabIn(s);
    await page.goto(`/runs/${id}`);
    await until(() => s.received('pay').length === 1);
    await s.billing.restart();
    await button(page, 'Call again').click();
    await until(() => s.received('pay').length === 2);
    await page.getByRole('article').waitFor({ state: 'detached' });
    await s.billing.restart();
    await button(page, 'Take as done').click();
    await page.getByLabel('What it returned').fill('{"receipt": 7}');
    await button(page, 'Take as done').click();
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: { receipt: 7 } });
    expect(s.received('pay')).toHaveLength(2);
  });
});

describe('blocks', () => showsBlocks(world, tabIn));
