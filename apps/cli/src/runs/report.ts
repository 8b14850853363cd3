import { type Command, Option } from 'commander';
import { CliError, EXIT, reportFailure } from '../failure';
import { parsePair, repeated } from '../input/options';
import { printJson, printResult, printText, wantsJson, write } from '../output';
import { formatValue } from '../terminal/format';
import { lines, styled } from '../terminal/text';
import { followRun } from './follow';
import { Progress } from './progress';
import { completeRun, type Run } from './run';
import type { RunHeadFragment, StartedRunFragment } from './runs.generated';
import { cleanupHints, describeWait, endingView } from './view';

export function waitOption(): Option {
  return new Option('--wait', 'follow the run to its end, print its output, and exit 1 unless it succeeds');
}

export function varOption(): Option {
  return new Option(
    '--var <name=value>',
    'set a variable, which is read as its declared type (repeatable)',
  ).argParser(repeated(parsePair));
}

/** Progress goes to standard error, and the run's output, or with `--json` the run, to standard output. */
export async function watchRun(command: Command, head: RunHeadFragment): Promise<Run> {
  const progress = new Progress((text) => write(process.stderr, text));
  const leave = (): never => {
    progress.say('');
    const message = `The run goes on. Follow it with \`forge runs watch ${head.id}\`, or stop it with \`forge runs cancel ${head.id}\`.`;
    const error = new CliError('INTERRUPTED', message, {
      exit: EXIT.interrupted,
      details: { runId: head.id },
    });
    process.exit(reportFailure(error, wantsJson(command)));
  };
  process.once('SIGINT', leave);
  progress.say(styled('dim', `Run ${head.id} of ${head.name} v${head.version}\n${head.url}`));
  const run = await followRun(head.id, progress).finally(() => process.off('SIGINT', leave));
  progress.say(lines([endingView(run), ...cleanupHints(run)]));

  const onScreen = process.stdout.isTTY && process.stderr.isTTY && run.output === progress.reply;
  if (wantsJson(command)) printJson(run);
  else if (run.status === 'succeeded' && run.output !== null && !onScreen) printText(formatValue(run.output));
  if (command.opts().wait && run.status !== 'succeeded') process.exitCode = EXIT.refused;
  return run;
}

/** Ends a command that has started a run: at once, or with `--wait` when the run does. */
export async function reportStart(
  command: Command,
  { visitCount, ...started }: StartedRunFragment,
): Promise<void> {
  if (command.opts().wait) return void (await watchRun(command, started));
  // A new run needs no second request, whose failure would hide that it was accepted.
  const pageInfo = { endCursor: null, hasNextPage: visitCount > 0 };
  const run = await completeRun({ ...started, visits: { nodes: [], pageInfo } });
  printResult(
    command,
    run,
    lines([
      `Run ${run.id} of ${run.name} v${run.version}${run.ofDraft ? ' (draft)' : ''}: ${run.status}`,
      ...run.waitingFor.map((wait) => styled('yellow', `  ${describeWait(wait)}`)),
      ['  Follow it:  ', styled('cyan', `forge runs watch ${run.id}`)],
      `  Its page:   ${run.url}`,
    ]),
  );
}
