import {
  FAILURE_STATES,
  type FailureState,
  type Labels,
  RUN_STATUSES,
  RUN_TRIGGERS,
  type RunFilter,
  type RunStatus,
  type RunTrigger,
} from '@forge/domain';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { oneOf, parsePair, repeated, wholeNumber } from '../input/options';
import { endTimeOrAge, isoTimeOrAge } from '../input/times';

type Named = 'of' | 'search' | 'since' | 'until' | 'error' | 'step' | 'cause' | 'conversation';

export interface FilterOptions extends Partial<Record<Named, string>> {
  status?: RunStatus[];
  label?: Labels;
  failure?: FailureState[];
  trigger?: RunTrigger[];
  version?: number;
  topLevel?: boolean;
}

function addLabel(text: string, earlier: Labels = {}): Labels {
  const [name, value] = parsePair(text);
  if (Object.hasOwn(earlier, name) && earlier[name] !== value)
    throw new InvalidArgumentError(`A run has one value for a label, and ${name} was given two.`);
  return { ...earlier, [name]: value };
}

export function labelOption(description: string): Option {
  return new Option('--label <name=value>', `${description} (repeatable)`).argParser(addLabel);
}

/** An unset shell variable must not widen a filter to every run. */
function notBlank(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

/** Adds the options that pick runs, except those named, such as `--of` where the command has it as an argument. */
export function withFilterOptions(command: Command, ...except: string[]): Command {
  const text = (flags: string, description: string): Option =>
    new Option(flags, description).argParser(notBlank);
  const anyOf = (flags: string, choices: readonly string[], about: string = ''): Option =>
    new Option(flags, `${about}${choices.join(', ')} (repeatable)`).argParser(repeated(oneOf(choices)));
  const triggers = RUN_TRIGGERS.filter((each) => !['part', 'trial', 'replay', 'cleanup'].includes(each));
  const options = [
    text('--of <name>', 'only those of this agent or workflow, also where another run started them'),
    anyOf('--status <status>', RUN_STATUSES),
    labelOption('only those with this label'),
    text('--search <text>', 'words in the input, variables, output, labels or error'),
    new Option('--since <time>', 'an ISO time, a date in UTC, or an age such as 2h or 7d').argParser(
      isoTimeOrAge,
    ),
    new Option('--until <time>', 'likewise; a date includes that day').argParser(endTimeOrAge),
    text('--error <code>', 'the code of the error, such as http_error'),
    text('--step <id>', 'the step that failed'),
    text('--cause <id>', 'a cause that `forge runs failures` lists'),
    anyOf('--failure <state>', FAILURE_STATES, 'what has become of a failed run: '),
    anyOf('--trigger <trigger>', triggers),
    new Option('--version <n>', 'the version of the agent or workflow').argParser(wholeNumber(1)),
    text('--conversation <id>', 'only the replies in this conversation'),
    new Option('--top-level', 'leave out the runs that other runs started'),
  ];
  for (const option of options.filter(({ long = '' }) => !except.includes(long)))
    command.addOption(option.helpGroup('Filters:'));
  return command;
}

/** As the API takes it, with its times fixed. */
export function filterOf(options: FilterOptions): RunFilter {
  const { of, status, search, since, until, error, step, cause, failure, trigger, version, topLevel } =
    options;
  const same = { of, status, search, since, until, error, step, cause, failure, trigger, version, topLevel };
  return { ...same, labels: options.label, conversationId: options.conversation };
}
