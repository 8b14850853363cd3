import { firstLine, type Json } from '@forge/domain';
import { count } from '../terminal/format';
import { lines, oneLine, safeJson, styled, type Text } from '../terminal/text';
import type { BulkFragment, BulkRunFragment } from './bulk.generated';

const RUNS_SHOWN = 50;
const DONE = { retry: 'retried', cancel: 'cancelled' } as const;

export interface SideEffect {
  stepId: string;
  tool: string;
  status: string;
  args: Json;
}

export function sideEffectLine({ stepId, tool, status, args }: SideEffect): string {
  return `${stepId}: ${oneLine(tool)} ${firstLine(safeJson(args))} (${status})`;
}

/** One line, as far as it has got. */
export function progressOf({ action, status, startedAt, counts }: BulkFragment): string {
  const { total, unchecked, ready, risky, done, heldBack, skipped, retriesSucceeded, retriesFailed } = counts;
  if (status === 'checking') return `Checked ${total - unchecked} of ${count(total, 'run')}`;
  const parts = [
    startedAt ? `${done} ${DONE[action]}` : `${ready} ready`,
    startedAt && ready > 0 && `${ready} ${status === 'stopped' ? 'not reached' : 'to go'}`,
    risky > 0 && `${risky} could repeat a side effect`,
    heldBack > 0 && `${heldBack} held back`,
    skipped > 0 && `${skipped} skipped`,
  ];
  const retries =
    retriesSucceeded + retriesFailed > 0
      ? `. Of the retries, ${retriesSucceeded} succeeded and ${retriesFailed} did not`
      : '';
  return `${count(total, 'run')}: ${parts.filter(Boolean).join(', ')}${retries}`;
}

/** Each run with why it is left out, and the calls that it could repeat. */
function runsView(title: string, runs: BulkRunFragment[]): Text | false {
  return (
    runs.length > 0 &&
    lines([
      styled('bold', `\n${title}`),
      ...runs
        .slice(0, RUNS_SHOWN)
        .flatMap(({ runId, reason, sideEffects }) => [
          `  ${runId}  ${oneLine(reason ?? '')}`,
          ...(sideEffects ?? []).map((effect) => styled('dim', `    ${sideEffectLine(effect)}`)),
        ]),
      runs.length > RUNS_SHOWN && `  And ${runs.length - RUNS_SHOWN} more, which its page and --json list.`,
    ])
  );
}

export function bulkView(operation: BulkFragment, runs: BulkRunFragment[]): Text {
  const inState = (state: BulkRunFragment['state']): BulkRunFragment[] =>
    runs.filter((run) => run.state === state);
  return lines([
    `${progressOf(operation)}.`,
    operation.whyStopped && styled('yellow', oneLine(operation.whyStopped)),
    runsView('Could repeat a side effect:', inState('risky')),
    runsView('Held back:', inState('heldBack')),
    runsView('Skipped:', inState('skipped')),
  ]);
}
