import { McpPool, streamChat } from '@forge/clients';
import {
  LIMITS,
  type McpServerDefinition,
  type ModelDefinition,
  type RuntimeDefinition,
} from '@forge/domain';
import {
  type CheckRef,
  defaultModelOf,
  embedWith,
  type Findings,
  loadDocuments,
  type OfferedTool,
  type Platform,
  saveCheck,
} from '@forge/services';
import { openServer } from '../calls/servers';
import { resolveModel } from '../completions/models';
import { asStepFailure } from '../failures';
import { Connection } from '../runtimes/connection';

/** Tries a model, an MCP server or a runtime, and records what came of it. */
export async function checkConnection(platform: Platform, ref: CheckRef): Promise<void> {
  const { manager } = platform.db;
  const document = ref.versionId
    ? (await loadDocuments(manager, [ref.versionId])).get(ref.versionId)
    : undefined;
  const signal = AbortSignal.timeout(LIMITS.checkMs);
  const startedAt = performance.now();
  let found: Findings = {};
  try {
    if (document?.kind === 'mcpServer')
      found = { tools: await listAfresh(platform, ref.workspaceId, document, signal) };
    else if (document?.kind === 'runtime')
      found = { found: await describe(platform, ref.workspaceId, document, signal) };
    else if (document?.kind === 'model' && document.type === 'embedding')
      await embedWith(platform.settings, document, { texts: ['ready'], timeoutMs: LIMITS.checkMs, signal });
    else
      await greet(
        platform,
        document?.kind === 'model' ? document : defaultModelOf(platform.settings, []),
        signal,
      );
  } catch (error) {
    const reason = signal.aborted
      ? `It did not answer within ${LIMITS.checkMs / 1000} s.`
      : asStepFailure(error)?.message;
    if (reason === undefined) throw error;
    found = { error: reason };
  }
  await saveCheck(manager, ref, { ...found, durationMs: performance.now() - startedAt });
}

/** On a connection of its own, as a pooled one would answer from what it remembers. */
async function listAfresh(
  platform: Platform,
  workspaceId: string,
  server: McpServerDefinition,
  signal: AbortSignal,
): Promise<OfferedTool[]> {
  const mcp = new McpPool();
  try {
    return await (await openServer({ platform, mcp, signal }, workspaceId, server, true)).listTools();
  } finally {
    await mcp.close();
  }
}

async function describe(
  platform: Platform,
  workspaceId: string,
  runtime: RuntimeDefinition,
  signal: AbortSignal,
): Promise<string> {
  const connection = await Connection.open(platform, workspaceId, runtime, { trusted: true, signal });
  try {
    return connection.redact.text(await connection.link.describe());
  } catch (error) {
    throw connection.explain(error);
  } finally {
    await connection.link.close();
  }
}

async function greet(
  { settings }: Platform,
  model: ModelDefinition | null,
  signal: AbortSignal,
): Promise<void> {
  const { spec, endpoint } = resolveModel(settings, model);
  const messages = [{ role: 'user', content: 'Reply with the one word: ready' } as const];
  await streamChat({ endpoint, model: spec, messages, tools: [], signal, onText: () => undefined });
}
