import { formatDuration } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../../api/client';
import { examples } from '../../input/options';
import { note, printJson, printText, wantsJson } from '../../output';
import { filterOf, type FilterOptions, withFilterOptions } from '../../runs/filter-options';
import { FailuresDocument } from '../../runs/finding.generated';
import { warnIfIndexing } from '../../runs/indexing';
import { relativeTime } from '../../terminal/format';
import { table } from '../../terminal/table';
import { styled } from '../../terminal/text';

const USUAL_AGE = '7d';
const BARS = '·▁▂▃▄▅▆▇█';

function plot(counts: number[]): string {
  const most = Math.max(1, ...counts);
  return counts.map((count) => BARS[Math.ceil((count / most) * (BARS.length - 1))]).join('');
}

export function failuresCommand(runs: Command): void {
  withFilterOptions(runs.command('failures'), '--status', '--conversation')
    .summary('group failed runs by workflow, step and cause')
    .description(
      `Group failed runs by workflow, step and cause. Without --since or --until, those of the last ${USUAL_AGE}.`,
    )
    .addHelpText(
      'after',
      examples('forge runs failures --since 2h', 'forge runs failures --of refund --failure open --json'),
    )
    .action(async (options: FilterOptions, command: Command) => {
      const isTimed = Boolean(options.since ?? options.until);
      const filter = { ...filterOf(options), ...(!isTimed && { since: USUAL_AGE }) };
      const { failures } = await send(FailuresDocument, { filter });
      await warnIfIndexing();
      if (wantsJson(command)) return printJson(failures);
      const { groups, groupCount, since, bucketMs } = failures;
      if (!groups[0]) return note(`No failed run matches${isTimed ? '' : ` in the last ${USUAL_AGE}`}.`);
      printText(
        table(groups, {
          CAUSE: (group) => group.cause,
          NAME: (group) => group.name,
          STEP: (group) => group.stepId ?? '',
          OPEN: (group) => String(group.openCount),
          FAILED: (group) => String(group.count),
          LAST: (group) => relativeTime(group.lastAt),
          PLOT: (group) => plot(group.counts),
          MESSAGE: (group) => (group.count === 1 ? group.message : group.pattern),
        }),
      );
      const shown = groupCount > groups.length ? `These are ${groups.length} of ${groupCount} groups. ` : '';
      note(styled('dim', `${shown}Each plot starts at ${since}, and a bar is ${formatDuration(bucketMs)}.`));
      note([
        'List the runs of a group: ',
        styled('cyan', `forge runs list --of ${groups[0].name} --cause ${groups[0].cause}`),
      ]);
    });
}
