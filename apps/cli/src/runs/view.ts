import { formatSize, formatCost, type Labels, spellLabels, toText } from '@forge/domain';
import { formatStatus, formatValue, relativeTime, timeTaken } from '../terminal/format';
import { type Cell, type Columns, facts, table } from '../terminal/table';
import { indented, lines, styled, type Text } from '../terminal/text';
import { PARTS_READ, type Run, type Step } from './run';
import type { RunFileFragment, RunHeadFragment, WaitFragment } from './runs.generated';

/** More of a step's output than any table shows. */
const PREVIEW_CHARS = 1000;

export function labelsOf({ labels }: Pick<RunHeadFragment, 'labels'>): string {
  return spellLabels(labels as Labels).join(', ');
}

/** A failure that has been seen to does not look like one that is open. */
export function formatRunStatus({
  status,
  failureState,
}: Pick<RunHeadFragment, 'status' | 'failureState'>): Cell {
  return failureState && failureState !== 'open'
    ? styled('dim', `failed, ${failureState}`)
    : formatStatus(status);
}

export function describeWait({ message, until }: WaitFragment): string {
  return until ? `${message} Until ${until} (${relativeTime(until)}).` : message;
}

export function decisionCommands(approvalId: string, options: string[] = []): Text {
  return lines([
    ['  See it:   ', styled('cyan', `forge approvals get ${approvalId}`)],
    ['  Approve:  ', styled('cyan', ['forge approvals approve', approvalId, ...options].join(' '))],
    ['  Reject:   ', styled('cyan', `forge approvals reject ${approvalId}`)],
  ]);
}

export function signalHint(runId: string, event: string): Text {
  return ['  Send it:  ', styled('cyan', `forge runs signal ${runId} ${event} [--data JSON]`)];
}

function waitView(runId: string, wait: WaitFragment): Text {
  return lines([
    styled('yellow', describeWait(wait)),
    wait.approvalId ? decisionCommands(wait.approvalId) : null,
    wait.event ? signalHint(runId, wait.event) : null,
    wait.runId ? ['  See it:   ', styled('cyan', `forge runs get ${wait.runId}`)] : null,
  ]);
}

/** Each step, and then those in its blocks and branches, set in and named by their item and branch. */
function inRows(steps: Step[], margin: string = '', label: string = ''): Step[] {
  return steps.flatMap((step) => [
    { ...step, id: margin + label + step.id },
    ...(step.parts ?? [])
      .toSorted((a, b) => (a.item ?? 0) - (b.item ?? 0))
      .flatMap((part) => inRows(part.steps, `${margin}· `, partLabel(part))),
  ]);
}

export function partLabel({ item, branch }: { item: number | null; branch: string | null }): string {
  return `${item === null ? '' : `item ${item + 1}: `}${branch === null ? '' : `${branch}: `}`;
}

function cleanupView(cleanup: Run): Text {
  return [
    '\n',
    lines([
      [styled('bold', 'Undo and finally'), ` (run ${cleanup.id}): `, formatStatus(cleanup.status)],
      cleanup.steps.length > 0 && stepsView(cleanup.steps),
      ...cleanup.waitingFor.map((wait) => waitView(cleanup.id, wait)),
      cleanup.error !== null && indented(cleanup.error),
    ]),
  ];
}

function stepsView(steps: Step[]): Text {
  return table(inRows(steps), {
    STEP: (step) => step.id,
    STATUS: (step) => formatStatus(step.status),
    TOOK: (step) => (step.reused ? 'reused' : timeTaken(step)),
    COST: (step) => formatCost(step.costUsd),
    RESULT: ({ error, output }) => (error ?? (output === null ? '' : toText(output))).slice(0, PREVIEW_CHARS),
  });
}

export function fileColumns(files: RunFileFragment[]): Columns<RunFileFragment> {
  const severalRuns = new Set(files.map(({ runId }) => runId)).size > 1;
  return {
    FILE: ({ name }) => name,
    SIZE: ({ size }) => formatSize(size),
    TYPE: ({ mediaType }) => mediaType,
    ...(severalRuns && { RUN: ({ runId }: RunFileFragment) => runId }),
  };
}

export function runView(run: Run, files: RunFileFragment[]): Text {
  return lines([
    facts({
      Run: run.id,
      Of: `${run.kind}/${run.name} v${run.version}${run.ofDraft ? ' (draft)' : ''}`,
      Status: run.recovered ? styled('green', 'succeeded, by way of an onError') : formatRunStatus(run),
      Labels: labelsOf(run) || null,
      Created: `${relativeTime(run.createdAt)} (${run.createdAt})`,
      Took: timeTaken(run),
      Cost: formatCost(run.costUsd),
      Conversation: run.conversationId,
      'Started by': run.parentId,
      'Retry of': run.retryOf,
      'Retried by': run.retriedBy,
      Page: run.url,
    }),
    run.steps.length > 0 && ['\n', stepsView(run.steps)],
    ...inRows(run.steps).map(
      ({ id, log }) => log !== null && ['\n', styled('bold', `Log of ${id}`), '\n', indented(log)],
    ),
    run.moreParts &&
      styled('dim', `Only the first ${PARTS_READ} blocks and branches are listed. Its page has them all.`),
    files.length > 0 && ['\n', table(files, fileColumns(files))],
    files.length > 0 && ['  Get them: ', styled('cyan', `forge runs files ${run.id} --out DIR`)],
    ...run.waitingFor.map((wait) => ['\n', waitView(run.id, wait)]),
    run.error !== null && ['\n', styled('red', 'Error'), '\n', indented(run.error)],
    run.output !== null && ['\n', styled('bold', 'Output'), '\n', indented(formatValue(run.output))],
    ...(run.cleanups ?? []).map(cleanupView),
  ]);
}

/** One line on how a run ended. */
export function endingView(run: Run): Text {
  const took = run.startedAt ? ` after ${timeTaken(run)}` : '';
  const cost = run.costUsd === 0 ? '' : `, cost ${formatCost(run.costUsd)}`;
  return ['Run ', formatStatus(run.status), took, cost, run.error ? `: ${run.error}` : '.'];
}

/** Where to follow what a run does after its end. */
export function cleanupHints({ cleanups = [] }: Run): Text[] {
  return cleanups.map(({ id, status }) => [
    'Its undo and finally: ',
    formatStatus(status),
    '. See ',
    styled('cyan', `forge runs watch ${id}`),
  ]);
}
