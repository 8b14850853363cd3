import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from '../support/build';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { gate, never, type World } from '../support/world';

/** Takes an example to where a crash would hurt, and returns what to check once a new worker is there. */
type PartWay = (world: World) => Promise<() => Promise<void>>;

async function sceneWith(world: World, example: string): Promise<Scene> {
  const s = await world.scene();
  await s.define([
    { ...parse(await readFile(join(ROOT, `examples/${example}.yaml`), 'utf8')), name: 'main' },
  ]);
  return s;
}

/** Its third account is refused. The request `hangs` gets no answer the first time. */
async function onboard(world: World, hangs: RegExp) {
  const s = await sceneWith(world, 'employee-onboarding');
  const sent = (pattern: RegExp) =>
    api.requests.map(({ method, path }) => `${method} ${path}`).filter((line) => pattern.test(line));
  const api = await world.api(async ({ method, path }) => {
    if (hangs.test(`${method} ${path}`) && sent(hangs).length === 1) await never();
    if (path === '/crm/plan') return { body: { role: 'sales' } };
    if (path !== '/crm/accounts') return { body: { id: `${path.split('/')[1]}-7` } };
    await until(() => sent(/^POST .(mail|chat)/).length === 2);
    return { status: 422, body: 'No seats are left' };
  });
  const id = await s.start({ vars: { email: 'new@example.test', itApi: api.url } });
  await until(() => sent(hangs).length === 1);

  async function expectEachRemovedOnce() {
    expect((await s.ended(id)).error.message).toMatch(/Branch crm: Step crm_user: .*422/);
    expect((await s.cleanedUp(id)).status).toBe('succeeded');
    expect(sent(/accounts/).sort()).toEqual([
      'DELETE /chat/accounts/chat-7',
      'DELETE /mail/accounts/mail-7',
      'POST /chat/accounts',
      'POST /crm/accounts',
      'POST /mail/accounts',
    ]);
    expect(sent(/tickets/)).toHaveLength(1);
    expect(api.requests.at(-1)!.json).toMatchObject({
      status: 'failed',
      problem: expect.stringContaining('No seats'),
    });
  }
  return { s, id, expectEachRemovedOnce };
}

const onboardingInItsBranches: PartWay = async (world) => {
  const { s, id, expectEachRemovedOnce } = await onboard(world, /plan/);
  await until(
    async () =>
      (await s.read(id)).visits[0].calls.filter(({ status }: any) => status === 'succeeded').length === 2,
  );
  return expectEachRemovedOnce;
};

const onboardingInItsUndo: PartWay = async (world) => {
  const { s, id, expectEachRemovedOnce } = await onboard(world, /^DELETE/);
  return async () => {
    expect(await s.decideNext(id, 'takeAsDone')).toMatchObject({ kind: 'unknownOutcome' });
    await expectEachRemovedOnce();
  };
};

const incident: PartWay = async (world) => {
  const s = await sceneWith(world, 'incident');
  const api = await world.api(() => ({ body: {} }));
  const begin = async (service: string) => {
    const id = await s.start({ vars: { service, opsApi: api.url } });
    const [asked] = await s.pending(id);
    await s.waiting(id);
    return { id, asked };
  };
  const [cleared, approved] = [await begin('search'), await begin('checkout')];
  return async () => {
    expect((await fetch(api.requests[0]!.json.resolvedUrl, { method: 'POST' })).ok).toBe(true);
    await s.decide(approved.asked.id, 'approve');
    expect((await s.ended(cleared.id)).output).toEqual({ restarted: false });
    expect((await s.approval(cleared.asked.id)).status).toBe('withdrawn');
    expect((await s.ended(approved.id)).output).toEqual({ restarted: true });
    expect(api.requests.map(({ path, json }) => [path, json.service])).toEqual([
      ['/pages', undefined],
      ['/pages', undefined],
      ['/restarts', 'checkout'],
    ]);
  };
};

/** Three contacts come again and again over `pages` pages. The request `hangs` gets no answer the first time. */
const sync =
  (pages: number, hangs: string): PartWay =>
  async (world) => {
    const s = await sceneWith(world, 'contact-sync');
    const emails = ['ann', 'bo', 'cy'].map((name) => `${name}@example.test`);
    const sent = (line: string) =>
      api.requests.filter(({ method, url }) => `${method} ${url}`.includes(line));
    const api = await world.api(async ({ method, url, path, query }) => {
      if (`${method} ${url}`.includes(hangs) && sent(hangs).length === 1) await never();
      if (path.startsWith('/to/'))
        return { status: method === 'GET' && !path.includes('/ann') ? 404 : 200, body: {} };
      const page = Number(query.get('page') ?? 1);
      const link = `</from/contacts?page=${page + 1}>; rel="next"`;
      return {
        body: [{ email: emails[page % 3], name: `Page ${page}` }],
        headers: page < pages ? { link } : {},
      };
    });
    const id = await s.start({ vars: { sourceApi: `${api.url}/from`, targetApi: `${api.url}/to` } });
    await until(() => sent(hangs).length === 1, { timeoutMs: 60_000 });
    // A write that the kill cut off would be asked about.
    const othersAreDone = async () =>
      (await s.read(id)).visits
        .at(-1)
        .itemCounts.some(({ status, count }: any) => status === 'succeeded' && count === 2);
    if (hangs.includes('/to/')) await until(othersAreDone);

    return async () => {
      expect((await s.ended(id)).output).toEqual({ created: 2, updated: 1 });
      expect(sent('GET ')).toHaveLength(pages + emails.length + 1);
      const written = [...sent('PUT '), ...sent('POST ')].map(({ json }) => json.name);
      expect(written.sort()).toEqual([pages - 2, pages - 1, pages].map((page) => `Page ${page}`));
    };
  };

/** The undo of a called run is in flight, in a branch that is winding down. */
const undoInAStoppedBranch: PartWay = async (world) => {
  const removing = gate();
  const fail = () => Promise.reject(new Error('no seats'));
  const s = await world.scene({
    tools: {
      make: () => 'made',
      seat: fail,
      remove: () => (removing.open(), never()),
      late: () => removing.then(fail),
    },
  });
  const step = (id: string) => ({ id, tool: `billing/${id}` });
  await s.define([
    { name: 'helper', steps: [{ ...step('make'), undo: { tool: 'billing/remove' } }, step('seat')] },
    { steps: [{ id: 'both', parallel: { a: [{ id: 'called', call: 'helper' }], b: [step('late')] } }] },
  ]);
  const id = await s.start();
  await until(() =>
    world.stack.database.finds(`SELECT FROM runs WHERE id = $1 AND winding_down <> '{}'`, [id]),
  );
  return async () => {
    const asked = await s.decideNext(id, 'takeAsDone');
    expect(asked).toMatchObject({ kind: 'unknownOutcome', stepId: 'make.undo' });
    expect((await s.ended(asked.runId)).status).toBe('succeeded');
    expect((await s.ended(id)).status).toBe('failed');
    expect(s.received('remove')).toHaveLength(1);
  };
};

export const EXAMPLES_PART_WAY = [
  onboardingInItsBranches,
  onboardingInItsUndo,
  incident,
  sync(50, 'page=25'),
  sync(3, 'GET /to/contacts/bo'),
  undoInAStoppedBranch,
];
