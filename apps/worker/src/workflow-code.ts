import { readFile } from 'node:fs/promises';
import { assetPath, type Settings } from '@forge/host';

/** The sandbox can read no settings, so the one that it needs is written into its code. */
export async function loadWorkflowCode({ workerTimeoutMs }: Settings): Promise<string> {
  const code = await readFile(assetPath('workflows.js'), 'utf8');
  // The first line is the SDK's own, and a new line would put the source map out.
  return code.replace('\n', `\nglobalThis.forgeWorkerTimeoutMs = ${workerTimeoutMs}; `);
}
