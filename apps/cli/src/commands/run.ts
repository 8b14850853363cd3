import { type Labels, LIMITS } from '@forge/domain';
import { type Command, Option } from 'commander';
import { send } from '../api/client';
import { examples, type Pair, wholeNumber } from '../input/options';
import { readText, STDIN } from '../input/read';
import { type FileArgument, fileOption, uploadFiles } from '../runs/file-option';
import { labelOption } from '../runs/filter-options';
import { reportStart, varOption, waitOption } from '../runs/report';
import { StartRunDocument } from '../runs/runs.generated';

interface Options {
  var?: Pair[];
  file?: FileArgument[];
  label?: Labels;
  input?: string;
  inputFile?: string;
  idempotencyKey?: string;
  version?: number;
  draft?: boolean;
}

export function runCommand(program: Command): void {
  program
    .command('run')
    .summary('start an agent or a workflow')
    .description('Start a run of an agent or a workflow.')
    .argument('<name>', 'the agent or workflow')
    .addOption(varOption())
    .addOption(fileOption())
    .addOption(labelOption('a label to find the run by'))
    .option('--input <text>', "the run's input, or - to read it from standard input")
    .addOption(
      new Option('--input-file <path>', 'read the input from a file, or - for standard input').conflicts(
        'input',
      ),
    )
    .option('--idempotency-key <key>', 'a repeat with the same key returns the first run')
    .option(
      '--version <n>',
      'the version to run (default: the last trusted one, else the latest)',
      wholeNumber(1),
    )
    .addOption(new Option('--draft', 'run its draft, and the drafts of what it uses').conflicts('version'))
    .addOption(waitOption())
    .addHelpText(
      'after',
      examples(
        'forge run hello --var who=team --var seats=4 --wait',
        'forge run read-invoice --file invoice=march.pdf --wait',
        'forge run triage --input-file alert.json --idempotency-key alert-42 --json',
      ),
    )
    .action(async (name: string, options: Options, command: Command) => {
      const { idempotencyKey, version, draft } = options;
      const file = options.input === STDIN ? STDIN : options.inputFile;
      const input = file === undefined ? options.input : await readText(file, LIMITS.valueBytes);
      const { fileIds, vars: files } = await uploadFiles(options.file);
      const vars = { ...Object.fromEntries(options.var ?? []), ...files };
      const { run } = await send(StartRunDocument, {
        name,
        vars,
        input,
        labels: options.label,
        fileIds,
        idempotencyKey,
        version,
        draft,
      });
      await reportStart(command, run);
    });
}
