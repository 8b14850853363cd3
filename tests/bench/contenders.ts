import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '@forge/host';
import { startBackground } from '../support/background';
import { ROOT } from '../support/build';
import { createDatabase } from '../support/database';
import type { ModelScript } from '../support/model-server';
import { mustRun } from '../support/run-command';
import type { World } from '../support/world';
import { Watcher } from './watcher';

export const STEPS = 5;
const REPLY = ['An ', 'instant ', 'reply ', 'in ', 'six ', 'chunks.'];

export interface Contender {
  name: string;
  /** Its own processes, by what they are. */
  pids: Record<string, number>;
  /** Starts one run from this process, and resolves when it is known to have succeeded. */
  runOnce(): Promise<void>;
  close(): Promise<void>;
}

type Entrant = (world: World, model: ModelScript) => Promise<Contender>;

/** Starts each with a model that takes `modelMs` a call, and closes them after the race. */
export async function race<T>(
  world: World,
  entrants: Entrant[],
  modelMs: number,
  run: (contenders: Contender[]) => Promise<T>,
): Promise<T> {
  const model = async () => (modelMs > 0 && (await sleep(modelMs)), { chunks: REPLY });
  const contenders: Contender[] = [];
  try {
    for (const enter of entrants) contenders.push(await enter(world, model));
    return await run(contenders);
  } finally {
    await Promise.all(contenders.map((contender) => contender.close()));
  }
}

/** Started over GraphQL, and followed to its end by subscription. */
export function forgeWith(steps: object[], check: (output: any) => void): Entrant {
  return async (world, model) => {
    const s = await world.scene({ model });
    await s.define([{ steps }]);
    const watcher = new Watcher(world, s);
    return {
      name: 'Forge',
      pids: { API: world.stack.apis[0]!.pid, Worker: world.stack.workers[0]!.pid },
      runOnce: async () => check(await watcher.output(await s.start({ input: 'begin' }))),
      close: () => watcher.close(),
    };
  };
}

/** With a workflow of bare-workflow.ts. */
export function bareTemporalWith(workflow: string, args: unknown[], expected: unknown): Entrant {
  return async ({ stack, scripts }, model) => {
    scripts.set('bare', model);
    const taskQueue = `${stack.taskQueue}-bare-${randomUUID()}`;
    const worker = startBackground(process.execPath, ['--import=tsx', join(__dirname, 'bare-worker.ts')], {
      cwd: ROOT,
      env: { ...stack.env, FORGE_TASK_QUEUE: taskQueue },
    });
    await worker.waitFor(() => worker.output().includes('worker ready'));
    return {
      name: 'bare Temporal',
      pids: { Worker: worker.pid },
      async runOnce() {
        const options = { taskQueue, workflowId: randomUUID(), args };
        assert.equal(await stack.temporal.workflow.execute(workflow, options), expected);
      },
      close: () => worker.kill('SIGKILL'),
    };
  };
}

/** A library in a process of its own, with a database of its own on the same Postgres. */
function peer(name: string): Entrant {
  return async ({ stack, scripts }, model) => {
    const folder = name.toLowerCase();
    scripts.set(folder, model);
    const cwd = join(__dirname, folder);
    if (!existsSync(join(cwd, 'node_modules'))) await mustRun('npm', ['ci', '--ignore-scripts'], { cwd });
    const [database, port] = await Promise.all([createDatabase(), freePort()]);
    const env = { DATABASE_URL: database.url, MODEL_URL: stack.env.FORGE_AI_BASE_URL };
    const server = startBackground(process.execPath, ['server.mjs', String(port), String(STEPS)], {
      cwd,
      env,
    });
    await server.waitFor(() => server.output().includes('listening'));
    return {
      name,
      pids: { Worker: server.pid },
      runOnce: async () =>
        assert.equal(await (await fetch(`http://127.0.0.1:${port}`)).text(), REPLY.join('')),
      close: () => server.kill('SIGKILL').then(database.drop),
    };
  };
}

export const forge = forgeWith(
  Array.from({ length: STEPS }, (_, index) => ({
    id: `step-${index + 1}`,
    prompt: `Step ${index + 1}: {{${index === 0 ? 'input' : 'previous'}}}`,
  })),
  (output) => assert.equal(output, REPLY.join('')),
);
export const bareTemporal = bareTemporalWith('bare', ['begin', STEPS], REPLY.join(''));
export const langGraph = peer('LangGraph');
export const dbos = peer('DBOS');
