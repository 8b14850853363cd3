import { send } from '../api/client';
import { operation } from '../api/operation';
import { formatSize } from '../terminal/format';
import type { Columns } from '../terminal/table';

export interface RunFile {
  id: string;
  name: string;
  size: number;
  mediaType: string;
  /** The run that made it. */
  runId: string;
  path: string;
  createdAt: string;
}

const LIST = operation<{ run: { id: string; files: RunFile[] } }, { id: string }>(
  'query ($id: ID!) { run(id: $id) { id files { id name size mediaType runId path createdAt } } }',
);

/** With those of the runs under it, after its own. */
export async function listFiles(id: string): Promise<RunFile[]> {
  const { run } = await send(LIST, { id });
  return run.files.toSorted((a, b) => Number(a.runId !== run.id) - Number(b.runId !== run.id));
}

export function fileColumns(files: RunFile[]): Columns<RunFile> {
  const severalRuns = new Set(files.map(({ runId }) => runId)).size > 1;
  return {
    FILE: ({ name }) => name,
    SIZE: ({ size }) => formatSize(size),
    TYPE: ({ mediaType }) => mediaType,
    ...(severalRuns && { RUN: ({ runId }: RunFile) => runId }),
  };
}
