import { convertImport, readDefinitions, type ReadResult, type SourceFile } from '@forge/domain';
import { listToolSources } from '../connections/tools';
import { requireWithinApplyLimits } from '../definitions/files';
import { latestOfKinds } from '../definitions/latest';
import type { Context } from '../platform/platform';

/** Reads Forge's files as `apply` does, and Witsy's by matching their models and tools to the workspace's. */
export async function readImport(ctx: Context, files: SourceFile[]): Promise<ReadResult> {
  requireWithinApplyLimits(files);
  const [models, sources] = await Promise.all([latestOfKinds(ctx, ['model']), listToolSources(ctx)]);
  const converted = convertImport(files, {
    models: models.map(({ document }) => document),
    tools: sources.flatMap(({ tools, allowUntrusted }) =>
      tools.map(({ name }) => ({ name, untrusted: allowUntrusted })),
    ),
  });
  const read = readDefinitions(converted.files);
  return { ...read, problems: [...converted.problems, ...read.problems] };
}
