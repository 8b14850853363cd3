import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { formatOfDocument, FORMATS_IN_WORDS, LIMITS } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../../api/client';
import { waitOn } from '../../api/waiting';
import { badUsage, EXIT, isRefusal } from '../../failure';
import { entriesOf } from '../../input/folder';
import { examples } from '../../input/options';
import { readBytes, unreadable } from '../../input/read';
import { note, printResult } from '../../output';
import { count, formatStatus } from '../../terminal/format';
import { table } from '../../terminal/table';
import { listDocuments, standingOf } from './documents';
import {
  CollectionDocument,
  CreateCollectionDocument,
  type DocumentFragment,
  UploadDocument,
} from './knowledge.generated';

type Result = Omit<DocumentFragment, 'size' | 'updatedAt'> & { effect: string };

/** The path of each file, by the name that its document gets: its own, or its path within a folder that was given. */
function findDocuments(paths: string[]): Map<string, string> {
  const found = new Map<string, string>();
  let others = 0;
  for (const given of paths) {
    let isFolder: boolean;
    try {
      isFolder = statSync(given).isDirectory();
    } catch (error) {
      throw unreadable(given, error);
    }
    // Word keeps a lock file beside an open document.
    const inside = isFolder ? [...entriesOf(given, (name) => /^(\.|~\$|node_modules$)/.test(name))] : [];
    const files = inside
      .filter(({ path }) => formatOfDocument(path))
      .map(({ path }) => [path, join(given, path)] as const);
    others += inside.length - files.length;
    for (const [name, path] of isFolder ? files : [[basename(given), given] as const]) {
      if ((found.get(name) ?? path) !== path)
        throw badUsage(
          `${found.get(name)} and ${path} would both be ${name}. Give the folder that holds both.`,
        );
      found.set(name, path);
    }
  }
  if (found.size === 0) throw badUsage(`There is no ${FORMATS_IN_WORDS} file in ${paths.join(', ')}.`);
  if (others > 0) note(`Passed over ${count(others, 'file')} of other kinds.`);
  return found;
}

async function ensureCollection(name: string): Promise<void> {
  try {
    await send(CollectionDocument, { name });
  } catch (error) {
    if (!isRefusal(error, 'NOT_FOUND')) throw error;
    await send(CreateCollectionDocument, { text: JSON.stringify({ kind: 'collection', name }) });
    note(`Created collection/${name}.`);
  }
}

/** A file that is refused fails alone. */
async function upload(collection: string, name: string, path: string): Promise<Result> {
  try {
    const content = (await readBytes(path, LIMITS.documentBytes)).toString('base64');
    const { effect, document } = (await send(UploadDocument, { collection, name, content })).upload;
    return { ...document, effect };
  } catch (error) {
    if (!isRefusal(error, 'BAD_INPUT', 'TOO_LARGE', 'INVALID_FILE')) throw error;
    return {
      name,
      effect: 'refused',
      status: 'failed',
      error: error.message,
      unread: [],
      passages: 0,
      embedded: 0,
    };
  }
}

function ingested(collection: string, uploads: Result[]): Promise<Result[]> {
  return waitOn(
    'The ingestion',
    async (ask) => {
      const now = new Map(
        (await listDocuments(collection, ask)).items.map((document) => [document.name, document]),
      );
      const gone = { status: 'failed', error: 'It was deleted.' } as const;
      return uploads.map((sent) =>
        sent.effect === 'refused' ? sent : { ...sent, ...(now.get(sent.name) ?? gone) },
      );
    },
    (results) => {
      const open = results.filter(({ status }) => status !== 'ready' && status !== 'failed');
      return (
        open.length > 0 && `${results.length - open.length} of ${count(results.length, 'document')} done`
      );
    },
  );
}

export function addCommand(knowledge: Command): void {
  knowledge
    .command('add')
    .description('add or replace documents, and create the collection if there is none')
    .argument('<collection>')
    .argument('<path...>', `${FORMATS_IN_WORDS} files, or folders of them`)
    .option('--wait', 'wait until they can be searched; exit 1 if one failed')
    .addHelpText('after', examples('forge knowledge add handbook docs/ prices.csv --wait'))
    .action(async (collection: string, paths: string[], { wait }: { wait?: boolean }, command: Command) => {
      const files = findDocuments(paths);
      await ensureCollection(collection);
      const uploads: Result[] = [];
      for (const [name, path] of files) uploads.push(await upload(collection, name, path));
      const results = wait ? await ingested(collection, uploads) : uploads;
      const view = table(results, {
        DOCUMENT: ({ name }) => name,
        EFFECT: ({ effect }) => effect,
        STATUS: ({ status }) => formatStatus(status),
        '': standingOf,
      });
      printResult(command, results, view);
      const failed = results.filter(({ status }) => status === 'failed');
      if (failed.length === 0) return;
      for (const { name, error } of failed) note(`${name}: ${error}`);
      process.exitCode = EXIT.refused;
    });
}
