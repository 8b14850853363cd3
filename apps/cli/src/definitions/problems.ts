import { formatProblem, isError, type Problem } from '@forge/domain';
import { CliError, EXIT } from '../failure';
import { note } from '../output';
import { count } from '../terminal/format';
import { styled } from '../terminal/text';

export function countErrors(problems: Problem[]): number {
  return problems.filter(isError).length;
}

export function showProblems(problems: Problem[]): void {
  for (const problem of problems) note(styled(isError(problem) ? 'red' : 'yellow', formatProblem(problem)));
}

/** Shows every problem, and fails if any is an error. */
export function requireNoErrors<T extends { problems: Problem[] }>(result: T, consequence = ''): void {
  showProblems(result.problems);
  const errors = countErrors(result.problems);
  if (errors === 0) return;
  const message = `Found ${count(errors, 'error')}. ${consequence}`.trim();
  throw new CliError('INVALID_DEFINITION', message, { exit: EXIT.badUsage, result });
}

/** To follow an import's other sentences. */
export function adviceOnStrangers([first]: string[]): string {
  return first ? ` Say who takes each outsider's place, as in --person ${first}=admin.` : '';
}
