import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { formatLimit, LIMITS } from '@forge/domain';
import { send } from '../api/client';
import { CliError, EXIT, isRefusal } from '../failure';
import { entriesOf } from '../input/folder';
import { readBytes, UnreadableFile } from '../input/read';
import { aligned } from '../terminal/table';
import { lines, type Style, styled, type Text } from '../terminal/text';
import {
  type BundleAction,
  type BundleInput,
  type BundlePlanFragment,
  ImportBundleDocument,
  PlanBundleDocument,
  type StandInInput,
} from './definitions.generated';
import { labelOf } from './names';
import { diffView } from './plan-view';
import { adviceOnStrangers, requireNoErrors } from './problems';

const ARCHIVE = /\.(zip|skill)$/i;
const SKILL_FILE = /^skill\.md$/i;
const STYLES: Record<BundleAction, Style> = {
  create: 'green',
  update: 'yellow',
  unchanged: 'dim',
  remove: 'red',
};

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** A skill may be the folder itself, or one or two folders down, as in `skills/NAME`. */
function holdsBundle(folder: string, depth: number = 2): boolean {
  return readdirSync(folder, { withFileTypes: true }).some(
    (entry) =>
      SKILL_FILE.test(entry.name) ||
      (entry.name === '.claude-plugin' && depth === 2) ||
      (basename(folder) === 'agents' && depth === 1 && /(?<!^readme)\.md$/i.test(entry.name)) ||
      (entry.isDirectory() &&
        depth > 0 &&
        !/^(\.|node_modules$)/.test(entry.name) &&
        holdsBundle(join(folder, entry.name), depth - 1)),
  );
}

/** Whether it is a plugin or a skill, rather than definition files. */
export function isBundle(path: string): boolean {
  return isFolder(path) ? holdsBundle(path) : ARCHIVE.test(path) || SKILL_FILE.test(basename(path));
}

async function readBundle(path: string): Promise<BundleInput> {
  if (!isFolder(path) && ARCHIVE.test(path))
    return { name: basename(path), zip: (await readBytes(path, LIMITS.bundleBytes)).toString('base64') };
  const folder = isFolder(path) ? path : dirname(path);
  const files: BundleInput['files'] = [];
  let bytes = 0;
  for (const entry of entriesOf(folder, (name) => name === '.git' || name === 'node_modules')) {
    if (entry.isLink)
      throw new UnreadableFile(join(folder, entry.path), 'this is a link, and an import follows none');
    const content = await readBytes(join(folder, entry.path), LIMITS.bundleBytes);
    bytes += content.length;
    if (
      files.push({ path: entry.path, content: content.toString('base64') }) > LIMITS.filesPerBundle ||
      bytes > LIMITS.bundleBytes
    )
      throw new UnreadableFile(
        folder,
        `this holds more than the limit of ${LIMITS.filesPerBundle} files and ${formatLimit(LIMITS.bundleBytes)}`,
      );
  }
  return { name: basename(resolve(folder)), files };
}

/** Plans it, and unless that is all, imports exactly what was planned. */
export async function importBundle(
  path: string,
  { dryRun, overwrite, people }: { dryRun?: boolean; overwrite?: boolean; people: StandInInput[] },
): Promise<BundlePlanFragment> {
  const bundle = await readBundle(path);
  const { plan } = await send(PlanBundleDocument, { bundle, people }).catch((error: unknown) => {
    if (!isRefusal(error, 'BAD_INPUT', 'TOO_LARGE')) throw error;
    throw new CliError('INVALID_FILE', `${path}: ${error.message}`, { exit: EXIT.badUsage });
  });
  const nothing = 'Nothing was imported.';
  if (plan.refusal) throw new CliError('FORBIDDEN', `${nothing} ${plan.refusal}`);
  requireNoErrors(plan, nothing + adviceOnStrangers(plan.strangers));
  if (dryRun) return plan;
  const clashes = plan.members.filter((member) => member.clashes).map(labelOf);
  if (clashes.length > 0 && !overwrite)
    throw new CliError(
      'CONFLICT',
      `This workspace has a different ${clashes.join(', ')}. Pass --overwrite. ${nothing}`,
    );
  return (await send(ImportBundleDocument, { bundle, revision: plan.revision, overwrite, people })).plan;
}

export function bundleView(
  { members, files, leftOut }: BundlePlanFragment,
  dryRun: boolean | undefined,
): Text {
  const rows = members.map((member) => [
    styled(
      STYLES[member.action],
      dryRun || member.action === 'unchanged' ? member.action : `${member.action}d`,
    ),
    labelOf(member),
    member.action === 'create' || member.action === 'update'
      ? member.clashes
        ? 'untrusted, over one of that name'
        : 'untrusted'
      : '',
  ]);
  return lines([
    aligned(rows),
    ...(dryRun ? files.filter(({ diff }) => diff !== '').map(({ diff }) => ['\n', diffView(diff)]) : []),
    leftOut.length > 0 && [
      '\nLeft out:\n',
      aligned(leftOut.map(({ path, reason }) => [path, styled('dim', reason)])),
    ],
  ]);
}
