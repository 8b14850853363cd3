import { isUtf8 } from 'node:buffer';
import { readZip, requireInnerPath, requireWithin, textOfFile } from '@forge/clients';
import { type BundleContents, ForgeError, LIMITS, readBundle } from '@forge/domain';
import { requireFile } from '../platform/input';

/** An archive, or a folder's files. Content is base64. */
export interface BundleInput {
  /** Of the archive or the folder. */
  name: string;
  zip?: string | null;
  files?: { path: string; content: string }[] | null;
}

const ROOM = { files: LIMITS.filesPerBundle, bytes: LIMITS.bundleBytes };

async function filesOf({ zip, files }: BundleInput): Promise<Map<string, Buffer>> {
  if (typeof zip === 'string' && !files) return readZip(requireFile(zip, ROOM.bytes, 'The archive'), ROOM);
  if (typeof zip === 'string' || !files) throw new ForgeError('BAD_INPUT', 'Give either a zip or files.');
  requireWithin(
    ROOM,
    files.length,
    files.reduce((sum, { content }) => sum + Buffer.byteLength(content, 'base64'), 0),
  );
  return new Map(
    files.map(({ path, content }) => [requireInnerPath(path), requireFile(content, ROOM.bytes, path)]),
  );
}

/** In memory: nothing of a bundle is ever written to a disk, or run. */
export async function unpack(input: BundleInput): Promise<BundleContents> {
  const texts = [...(await filesOf(input))].map(
    ([path, bytes]) => [path, isUtf8(bytes) && !bytes.includes(0) ? textOfFile(bytes) : undefined] as const,
  );
  const contents = readBundle({ name: input.name.replace(/\.(zip|skill)$/i, ''), files: new Map(texts) });
  if (contents.files.length > 0 || contents.problems.length > 0) return contents;
  throw new ForgeError(
    'BAD_INPUT',
    `${input.name} holds no plugin and no skill: it has no .claude-plugin/plugin.json or SKILL.md.`,
  );
}
