import { setTimeout as sleep } from 'node:timers/promises';
import { gate, type World } from '../../support/world';
import { type Figures, median, repeat, summarize, timed } from '../measuring';
import { Watcher } from '../watcher';

const [WARM_UP, SAMPLES] = [30, 51];
/** People do not act in the same instant as the thing before. */
const THINK_MS = 200;

async function samplesOf(sample: () => Promise<number>): Promise<number[]> {
  await repeat(WARM_UP, 1, sample);
  return repeat(SAMPLES, 1, sample);
}

/** From sending a chat message until a subscriber has text, less the same for asking the model directly. */
export async function firstToken(world: World): Promise<Figures> {
  let rest = gate();
  async function* chunks() {
    yield 'First ';
    await rest;
    yield 'and last.';
  }
  const s = await world.scene({ model: () => ({ chunks: chunks() }) });
  await s.define([{ kind: 'agent' }]);
  const watcher = new Watcher(world, s);
  const through = await samplesOf(async () => {
    await sleep(THINK_MS);
    rest = gate();
    let id = '';
    const ms = await timed(async () => watcher.event((id = (await s.chat('Hello')).id), 'text'));
    rest.open();
    await watcher.output(id);
    return ms;
  });
  await watcher.close();

  const body = JSON.stringify({ model: s.requests[0]!.model, messages: [] });
  const direct = await samplesOf(() =>
    timed(async () => (await fetch(`${world.model.url}/chat/completions`, { method: 'POST', body })).text()),
  );
  const added = through.map((ms) => ms - median(direct));
  return { firstTokenMs: { label: 'First token, added, p50 (ms)', ...summarize(added), atMost: 100 } };
}

/** From sending the decision until the model has the next step's request. */
export async function approval(world: World): Promise<Figures> {
  let asked = gate();
  const s = await world.scene({ model: () => (asked.open(), 'ok') });
  const steps = [
    { id: 'sign', approval: true },
    { id: 'next', prompt: 'Go on' },
  ];
  await s.define([{ steps }]);
  const watcher = new Watcher(world, s);
  const decide = 'mutation ($id: ID!) { decideApproval(id: $id, decision: approve) { status } }';
  const times = await samplesOf(async () => {
    asked = gate();
    const id = await s.start();
    const { approvalId } = await watcher.event(id, 'approval.status');
    await sleep(THINK_MS);
    const ms = await timed(() => Promise.all([s.gql(decide, { id: approvalId }), asked]));
    await watcher.output(id);
    return ms;
  });
  await watcher.close();
  return { approvalMs: { label: 'Approval to the next step, p50 (ms)', ...summarize(times), atMost: 150 } };
}
