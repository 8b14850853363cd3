import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { startBackground } from '../support/background';
import { ROOT } from '../support/build';
import type { World } from '../support/world';

const STEPS = 5;
const REPLY = ['An ', 'instant ', 'reply ', 'in ', 'six ', 'chunks.'];

export interface Contender {
  /** Starts one run from this process, and resolves when it is known to have succeeded. */
  runOnce(): Promise<void>;
  close(): Promise<void>;
}

/** Started over GraphQL, and followed to its end by subscription. */
export async function forge(world: World): Promise<Contender> {
  const s = await world.scene({ model: () => ({ chunks: REPLY }) });
  const steps = Array.from({ length: STEPS }, (_, index) => ({
    id: `step-${index + 1}`,
    prompt: `Step ${index + 1}: {{${index === 0 ? 'input' : 'previous'}}}`,
  }));
  await s.define([{ steps }]);
  const socket = createClient({
    url: `${world.stack.url.replace(/^http/, 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${s.key}` },
    lazy: false,
  });
  const query = 'subscription ($id: ID!) { runEnded(id: $id) { status output } }';

  return {
    async runOnce() {
      const id = await s.start({ input: 'begin' });
      let last: any;
      for await (const { data } of socket.iterate({ query, variables: { id } })) last = data;
      assert.deepEqual(last.runEnded, { status: 'succeeded', output: REPLY.join('') });
    },
    close: async () => socket.dispose(),
  };
}

export async function bareTemporal({ stack, scripts }: World): Promise<Contender> {
  scripts.set('bare', () => ({ chunks: REPLY }));
  const taskQueue = `${stack.taskQueue}-bare`;
  const worker = startBackground(process.execPath, ['--import=tsx', join(__dirname, 'bare-worker.ts')], {
    cwd: ROOT,
    env: { ...stack.env, FORGE_TASK_QUEUE: taskQueue },
  });
  await worker.waitFor(() => worker.output().includes('worker ready'));

  return {
    async runOnce() {
      const options = { taskQueue, workflowId: randomUUID(), args: ['begin', STEPS] };
      assert.equal(await stack.temporal.workflow.execute('bare', options), REPLY.join(''));
    },
    close: () => worker.kill('SIGKILL'),
  };
}
