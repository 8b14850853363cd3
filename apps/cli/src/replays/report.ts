import { firstLine, formatCost, type Json, nameOfReplayed, verdictOfReplay } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { printJson, printText, wantsJson } from '../output';
import { relativeTime } from '../terminal/format';
import { indented, lines, safeJson, styled, type Text } from '../terminal/text';
import { type ReplayedRunFragment, ReplayedRunsDocument, type ReplayFragment } from './replays.generated';

/** A person gets this many runs, and the rest on the replay's page. */
const RUNS_SHOWN = 10;

type Difference = ReplayedRunFragment['differences'][number];

function fieldView({ path, before, after }: Difference['fields'][number]): Text {
  const sides = [before, after].filter((value) => path !== '' || value !== null);
  const show = (value: Json): string => firstLine(safeJson(value), sides.length > 1 ? 100 : 200);
  return styled('dim', `    ${path && `${path}: `}${sides.map(show).join(' → ')}`);
}

function runView({ id, version, createdAt, differences }: ReplayedRunFragment): Text {
  return lines([
    [styled('bold', id), styled('dim', `  v${version}, ${relativeTime(createdAt)}`)],
    ...differences.flatMap(({ summary, fields }) => [indented(summary), ...fields.map(fieldView)]),
  ]);
}

async function readRuns(
  id: string,
  outcome?: 'changed' | 'unknown',
  limit?: number,
): Promise<ReplayedRunFragment[]> {
  const listing = await collect(
    async (page) => (await send(ReplayedRunsDocument, { ...page, id, outcome })).replayedRuns,
    { limit },
  );
  return listing.items;
}

/** The counts are at the top, where scripts look for them. */
export function flattened({
  tally,
  ...replay
}: ReplayFragment): Omit<ReplayFragment, 'tally'> & ReplayFragment['tally'] {
  return { ...replay, ...tally };
}

export async function printReplay(command: Command, replay: ReplayFragment): Promise<void> {
  const { id, status, passed, tally, spend, url } = replay;
  if (wantsJson(command)) return printJson({ ...flattened(replay), runs: await readRuns(id) });

  const { total, changed, unknown, summary, repliesAsked, repliesReused } = tally;
  const first = await readRuns(id, 'changed', Math.min(changed, RUNS_SHOWN));
  const shown = [...first, ...(await readRuns(id, 'unknown', Math.min(unknown, RUNS_SHOWN - first.length)))];
  const colour = passed ? 'green' : status === 'finished' ? 'red' : 'yellow';
  printText(
    lines([
      ...shown.map(runView),
      changed + unknown > shown.length && styled('dim', `and ${changed + unknown - shown.length} more`),
      shown.length > 0 && ' ',
      ...summary.map((finding) => `${finding.count} of ${total} ${finding.summary}`),
      [`${nameOfReplayed(replay)}: `, styled(colour, verdictOfReplay(status, tally))],
      repliesAsked + repliesReused > 0 &&
        styled(
          'dim',
          `Model replies: ${repliesReused} reused, ${repliesAsked} asked for, cost ${formatCost(spend.costUsd)}`,
        ),
      url,
    ]),
  );
}
