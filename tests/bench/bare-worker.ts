import { loadSettings, temporalConnectionOptions } from '@forge/host';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import OpenAI from 'openai';
import type { BareActivities } from './bare-workflow';

async function main(): Promise<void> {
  Runtime.install({ logger: new DefaultLogger('WARN') });
  const settings = loadSettings();
  const openai = new OpenAI({ baseURL: process.env.FORGE_AI_BASE_URL, apiKey: 'unused', maxRetries: 0 });

  async function ask(content: string): Promise<string> {
    const stream = await openai.chat.completions.create({
      model: 'bare',
      messages: [{ role: 'user', content }],
      stream: true,
      stream_options: { include_usage: true },
    });
    let text = '';
    for await (const chunk of stream) text += chunk.choices[0]?.delta.content ?? '';
    return text;
  }

  async function post(url: string, body: object): Promise<string> {
    const headers = { 'content-type': 'application/json' };
    return (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).text();
  }

  const worker = await Worker.create({
    connection: await NativeConnection.connect(temporalConnectionOptions(settings)),
    namespace: settings.temporal.namespace,
    taskQueue: settings.temporal.taskQueue,
    workflowsPath: require.resolve('./bare-workflow'),
    activities: { ask, post, double: async (n) => n * 2 } satisfies BareActivities,
  });
  console.log('worker ready');
  await worker.run();
}

void main();
