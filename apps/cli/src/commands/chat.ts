import { LIMITS } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { examples, type Pair, wholeNumber } from '../input/options';
import { readText, STDIN, withoutFinalBreak } from '../input/read';
import { note, wantsJson } from '../output';
import { type FileArgument, fileOption, uploadFiles } from '../runs/file-option';
import { reportStart, varOption, waitOption } from '../runs/report';
import { SendMessageDocument } from '../runs/runs.generated';
import { styled } from '../terminal/text';

interface Options {
  conversation?: string;
  var?: Pair[];
  file?: FileArgument[];
  version?: number;
  draft?: boolean;
}

export function chatCommand(program: Command): void {
  program
    .command('chat')
    .summary('send a message to an agent')
    .description('Send a message to an agent. The reply is a run.')
    .argument('<name>', 'the agent or workflow, or forge for Forge itself')
    .argument('<message>', 'the message, or - to read it from standard input')
    .option('--conversation <id>', 'go on with this conversation (default: start one)')
    .option(
      '--version <n>',
      'the version to ask (default: the last trusted one, else the latest)',
      wholeNumber(1),
    )
    .option('--draft', 'ask its draft, with the drafts of what it uses')
    .addOption(varOption())
    .addOption(fileOption())
    .addOption(waitOption())
    .addHelpText(
      'after',
      examples(
        'forge chat support "Where is order 1001?" --wait',
        'forge chat support "And 1002?" --conversation ID --wait',
        'forge chat forge "Why did the last run of refund fail?" --wait',
      ),
    )
    .action(async (name: string, text: string, options: Options, command: Command) => {
      const message = text === STDIN ? withoutFinalBreak(await readText(STDIN, LIMITS.valueBytes)) : text;
      const { fileIds, vars: files } = await uploadFiles(options.file);
      const vars = { ...Object.fromEntries(options.var ?? []), ...files };
      const { run } = await send(SendMessageDocument, {
        name,
        message,
        conversationId: options.conversation,
        vars,
        fileIds,
        version: options.version,
        draft: options.draft,
      });
      await reportStart(command, run);
      if (!wantsJson(command)) note(styled('dim', `To go on, add --conversation ${run.conversationId}`));
    });
}
