import type { Command } from 'commander';
import { download } from '../../api/client';
import { examples } from '../../input/options';
import { listFiles } from '../../runs/files';
import { Folder } from '../../runs/folder';
import type { RunFileFragment } from '../../runs/runs.generated';
import { fileColumns } from '../../runs/view';
import { printListing } from '../../terminal/listing';

type Row = RunFileFragment & { savedAs?: string };

export function filesCommand(runs: Command): void {
  runs
    .command('files')
    .description('list or download the files of a run and of the runs under it')
    .argument('<id>', "the run's id")
    .option('--out <dir>', 'download them into this folder, replacing nothing that is there')
    .addHelpText('after', examples('forge runs files ID', 'forge runs files ID --out reports'))
    .action(async (id: string, { out }: { out?: string }, command: Command) => {
      const files: Row[] = await listFiles(id);
      if (out !== undefined) {
        const folder = new Folder(out);
        for (const file of files) file.savedAs = await folder.save(file.name, await download(file.path));
      }
      printListing<Row>(command, { items: files, hasMore: false }, 'This run has no files.', {
        ...fileColumns(files),
        ...(out !== undefined && { 'SAVED AS': ({ savedAs }: Row) => savedAs ?? '' }),
      });
    });
}
