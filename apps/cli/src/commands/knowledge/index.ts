import { citationOf, placeOf } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../../api/client';
import { examples, wholeNumber } from '../../input/options';
import { note, printResult } from '../../output';
import { indented, lines, styled } from '../../terminal/text';
import { addCommand } from './add';
import { documentCommands } from './documents';
import { SearchDocument } from './knowledge.generated';

export function knowledgeCommand(program: Command): void {
  const knowledge = program
    .command('knowledge')
    .summary('add documents to collections, and search them')
    .description('Manage the documents of knowledge collections.');
  addCommand(knowledge);
  knowledge
    .command('search')
    .description('find the passages that an agent would')
    .argument('<collection>')
    .argument('<query>', 'words, or a whole question')
    .option('--limit <n>', 'the most passages (default: 10)', wholeNumber(1))
    .addHelpText('after', examples('forge knowledge search handbook "How long do refunds take?"'))
    .action(async (collection: string, query: string, { limit }: { limit?: number }, command: Command) => {
      const { passages, warning } = (await send(SearchDocument, { collection, query, limit })).found;
      if (warning) note(styled('yellow', warning));
      const view = passages.map((passage) => [
        styled('bold', citationOf(passage)),
        styled('dim', ` ${placeOf(passage)} (${passage.score.toFixed(2)})\n`),
        indented(passage.text),
      ]);
      printResult(command, passages, passages.length > 0 ? lines(view) : 'No passage matches.');
    });
  documentCommands(knowledge);
}
