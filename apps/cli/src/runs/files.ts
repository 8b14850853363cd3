import { send } from '../api/client';
import { type RunFileFragment, RunFilesDocument } from './runs.generated';

/** With those of the runs under it, after its own. */
export async function listFiles(id: string): Promise<RunFileFragment[]> {
  const { run } = await send(RunFilesDocument, { id });
  return run.files.toSorted((a, b) => Number(a.runId !== run.id) - Number(b.runId !== run.id));
}
