import { join } from 'node:path';
import { freePort } from '@forge/host';
import { type Background, startBackground } from '../support/background';
import { fromConda, fromHuggingFace } from './install';

export const CHAT_MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
export const EMBEDDING_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';

export type LlamaServer = Background & { url: string };

export function serveChat(): Promise<LlamaServer> {
  const template = join(__dirname, 'chat-template.jinja');
  // Greedy, so that a prompt always gets the same reply.
  return serve(CHAT_MODEL, ['--chat-template-file', template, '--temp', '0', '--ctx-size', '2048']);
}

export function serveEmbeddings(): Promise<LlamaServer> {
  return serve(EMBEDDING_MODEL, ['--embeddings']);
}

async function serve(model: string, options: string[]): Promise<LlamaServer> {
  const bin = await fromConda('llama.cpp-9222', ['llama.cpp=9222']);
  const [file, port] = [await fromHuggingFace(model), String(await freePort())];
  const args = [
    '--model',
    file,
    '--alias',
    model,
    '--port',
    port,
    '--parallel',
    '1',
    '--offline',
    ...options,
  ];
  // Threads that spin while they wait are many times slower on a busy machine.
  const server = startBackground(join(bin, 'llama-server'), args, { env: { OMP_WAIT_POLICY: 'passive' } });
  const url = `http://127.0.0.1:${port}/v1`;
  await server.waitFor(async () => (await fetch(`${url}/health`).catch(() => undefined))?.ok);
  return { ...server, url };
}
