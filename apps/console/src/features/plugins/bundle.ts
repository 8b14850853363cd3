import { LIMITS } from '@forge/domain';
import { type PickedFile, toBase64 } from '../../ui/files';
import type { PlanBundleQueryVariables } from './plugins.generated';

export type Bundle = PlanBundleQueryVariables['bundle'];

/** A zip, a folder, or a SKILL.md by itself. Undefined for anything else. */
export async function bundleOf(picked: PickedFile[]): Promise<Bundle | undefined> {
  const files = picked.filter(({ path }) => !/(^|\/)(\.git|node_modules)\//.test(path));
  const [first] = files;
  const name = first?.path.split('/')[0] ?? '';
  const isZip = files.length === 1 && /\.(zip|skill)$/i.test(name);
  const isFolder = files.every(({ path }) => path.startsWith(`${name}/`));
  if (!first || !(isZip || isFolder || (files.length === 1 && /^skill\.md$/i.test(name)))) return undefined;
  if (
    files.length > LIMITS.filesPerBundle ||
    files.reduce((sum, { file }) => sum + file.size, 0) > LIMITS.bundleBytes
  )
    throw new Error(
      `${name} holds more than the limit of ${LIMITS.filesPerBundle} files and ${LIMITS.bundleBytes / 2 ** 20} MB.`,
    );
  if (isZip) return { name, zip: await toBase64(first.file) };
  return {
    name,
    files: await Promise.all(files.map(async ({ path, file }) => ({ path, content: await toBase64(file) }))),
  };
}
