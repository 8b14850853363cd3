import assert from 'node:assert/strict';
import { request } from 'node:http';
import { until } from '../support/until';
import { World } from '../support/world';
import { createHook, ECHO } from '../triggers/helpers';
import { MACHINE, percentile, repeat, timed } from './measuring';

const [DELIVERIES, AT_ONCE, WARM_UP] = [1000, 20, 100];
const TARGET_P99_MS = 250;

/** Lighter than `fetch`, since the sender shares the cores with what it measures. */
function post(url: string, body: object): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json' } };
    request(url, options, (reply) => reply.resume().on('end', () => resolve(reply.statusCode)))
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

/** How long each delivery took to be answered. */
function burst(url: string, count: number): Promise<number[]> {
  let sent = 0;
  return repeat(count, AT_ONCE, () =>
    timed(async () => assert.equal(await post(url, { alert: ++sent }), 202)),
  );
}

async function main(): Promise<void> {
  const world = new World();
  try {
    await world.open({});
    const s = await world.scene();
    await s.define([ECHO]);
    const url = await createHook(s);
    const succeeded = (count: number) =>
      until(
        async () =>
          (await world.stack.sql(`SELECT count(*)::int FROM runs WHERE status = 'succeeded'`))[0].count ===
          count,
        { timeoutMs: 600_000 },
      );
    await burst(url, WARM_UP);
    await succeeded(WARM_UP);

    const startedAt = performance.now();
    const seconds = () => Math.round((performance.now() - startedAt) / 100) / 10;
    const durations = await burst(url, DELIVERIES);
    const acceptedInSeconds = seconds();
    await succeeded(WARM_UP + DELIVERIES);
    const [p50Ms, p99Ms] = [0.5, 0.99].map((share) => Math.round(percentile(durations, share)));
    const figures = { p50Ms, p99Ms, acceptedInSeconds, finishedInSeconds: seconds() };
    if (process.argv.includes('--json')) console.log(JSON.stringify({ ...figures, machine: MACHINE }));
    else {
      console.log(
        `${DELIVERIES} deliveries, ${AT_ONCE} at once (target: p99 under ${TARGET_P99_MS} ms). ${MACHINE}`,
      );
      console.table(figures);
    }
    if (p99Ms! >= TARGET_P99_MS) process.exitCode = 1;
  } finally {
    await world.close();
  }
}

void main();
