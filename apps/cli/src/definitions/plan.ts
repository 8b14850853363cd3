import type { SourceFile } from '@forge/domain';
import { InvalidArgumentError, Option } from 'commander';
import { send } from '../api/client';
import { badUsage, CliError, isRefusal } from '../failure';
import { choose } from '../input/ask';
import { repeated, wholeNumber } from '../input/options';
import {
  ApplyDocument,
  type BaseVersionInput,
  type ClashChoice,
  ImportDocument,
  PlanApplyDocument,
  type PlanFragment,
  PlanImportDocument,
  type StandInInput,
} from './definitions.generated';
import { noDefinitions, readSources } from './files';
import { labelOf, parseName } from './names';
import { adviceOnStrangers, countErrors, requireNoErrors, showProblems } from './problems';

interface Choices {
  base?: BaseVersionInput[];
  onClash?: ClashChoice;
  people?: StandInInput[];
  draft?: boolean;
}

interface Sent {
  files: SourceFile[];
  attached?: SourceFile[];
  draft?: boolean;
}

const MODES: Record<'apply' | 'import', { plan: typeof PlanImportDocument; save: typeof ImportDocument }> = {
  apply: { plan: PlanApplyDocument, save: ApplyDocument },
  import: { plan: PlanImportDocument, save: ImportDocument },
};

type Mode = keyof typeof MODES;

const NOTHING_SAVED = 'Nothing was saved.';

function parseBase(text: string): BaseVersionInput {
  const [, label = '', version = ''] = /^(.+\/.+)@v?(\d+)$/.exec(text) ?? [];
  const { kind, name } = label ? parseName(label) : { name: '' };
  if (!kind) throw new InvalidArgumentError('Write it as KIND/NAME@VERSION, such as workflow/refund@3.');
  return { kind, name, version: wholeNumber(0)(version) };
}

export function baseOption(): Option {
  return new Option(
    '--base <kind/name@n>',
    'refuse unless this is still the latest version, or with 0, unless it is new (repeatable)',
  ).argParser(repeated(parseBase));
}

async function draw(
  mode: Mode,
  paths: string[],
  { onClash, people, draft }: Choices,
): Promise<{ sent: Sent; plan: PlanFragment }> {
  const { files, attached, problems } = await readSources(paths);
  // An import writes no API.
  const sent: Sent = mode === 'apply' && attached.length > 0 ? { files, attached, draft } : { files, draft };
  if (files.length === 0) requireNoErrors({ problems }, NOTHING_SAVED);
  const { plan } = await send(MODES[mode].plan, { ...sent, onClash, people }).catch((error: unknown) => {
    if (!isRefusal(error, 'BAD_INPUT')) throw error;
    requireNoErrors({ problems }, NOTHING_SAVED);
    throw noDefinitions(paths);
  });
  // The server misses a description that could not be read here too, and knows less about why.
  const others = plan.problems.filter(
    ({ file, line }) =>
      !problems.some((own) => own.field === 'spec' && own.file === file && own.line === line),
  );
  if (problems.length > 0) requireNoErrors({ problems: [...problems, ...others] }, NOTHING_SAVED);
  return { sent, plan };
}

function adviceOn(mode: Mode, { missing, strangers }: PlanFragment): string {
  const connect = missing.length > 0 ? ` Connect these first: ${missing.map(labelOf).join(', ')}.` : '';
  return mode === 'import' ? connect + adviceOnStrangers(strangers) : connect;
}

function askAboutClashes({ clashes }: PlanFragment): Promise<ClashChoice> {
  const clash = `This workspace has a different ${clashes.map(labelOf).join(', ')}.`;
  const refusal = new CliError('CONFLICT', `${clash} Pass --overwrite or --copy. ${NOTHING_SAVED}`, {
    details: { clashes },
  });
  return choose(clash, ['overwrite', 'copy'], refusal);
}

/** What saving these files would do. */
export async function planFiles(mode: Mode, paths: string[], choices: Choices = {}): Promise<PlanFragment> {
  const { plan } = await draw(mode, paths, choices);
  requireNoErrors(plan, adviceOn(mode, plan).trim());
  return plan;
}

/** Saves all or nothing, on top of the given versions and, for the rest, those that the plan saw. */
export async function saveFiles(mode: Mode, paths: string[], choices: Choices = {}): Promise<PlanFragment> {
  const { sent, plan } = await draw(mode, paths, choices);
  const undecided = plan.clashes.length > 0 && countErrors(plan.problems) === 0;
  const onClash = choices.onClash ?? (undecided ? await askAboutClashes(plan) : undefined);
  const bases = new Map(
    plan.items.map(({ kind, name, baseVersion }) => [
      labelOf({ kind, name }),
      { kind, name, version: baseVersion },
    ]),
  );
  for (const base of choices.base ?? []) {
    // An invalid definition is not in the plan, and the errors say more than this would.
    if (!bases.has(labelOf(base)) && countErrors(plan.problems) === 0) {
      throw badUsage(`--base names ${labelOf(base)}, which is not in these files. ${NOTHING_SAVED}`);
    }
    bases.set(labelOf(base), base);
  }

  // Sent even if the plan has errors: only the refusal tells an invalid file from one that is not yours to save.
  const saved = await send(MODES[mode].save, {
    ...sent,
    bases: [...bases.values()],
    onClash,
    people: choices.people,
  }).catch((error: unknown) => {
    if (!isRefusal(error, 'INVALID_DEFINITION', 'FORBIDDEN') || !error.options.details?.problems) throw error;
    const result = error.options.details as unknown as Omit<PlanFragment, 'items'>;
    if (error.code === 'INVALID_DEFINITION')
      requireNoErrors(result, NOTHING_SAVED + adviceOn(mode, { ...plan, ...result }));
    showProblems(result.problems);
    throw new CliError(error.code, error.message, { result });
  });
  showProblems(saved.plan.problems);
  return saved.plan;
}
