import type { DefinitionKind, Problem, SourceFile } from '@forge/domain';
import { InvalidArgumentError, Option } from 'commander';
import { send } from '../api/client';
import { type Operation, operation } from '../api/operation';
import { badUsage, CliError, isRefusal } from '../failure';
import { choose } from '../input/ask';
import { repeated, wholeNumber } from '../input/options';
import { noDefinitions, readSources } from './files';
import { labelOf, parseName } from './names';
import { countErrors, requireNoErrors, showProblems } from './problems';

export interface PlanItem {
  kind: DefinitionKind;
  name: string;
  action: 'create' | 'update' | 'unchanged' | 'skip';
  baseVersion: number;
  version: number;
  trusted: boolean;
  trustedVersion: number | null;
  diff: string;
  /** Of a webhook that was just created. */
  url: string | null;
}

export interface Plan {
  items: PlanItem[];
  problems: Problem[];
  missing: { kind: string; name: string }[];
  clashes: { kind: DefinitionKind; name: string }[];
}

export type ClashChoice = 'overwrite' | 'copy';

export interface Choices {
  base?: BaseVersion[];
  onClash?: ClashChoice;
}

export interface BaseVersion {
  kind: DefinitionKind;
  name: string;
  version: number;
}

type Planning = Operation<{ plan: Plan }, { files: SourceFile[]; onClash?: ClashChoice }>;
type Saving = Operation<{ plan: Plan }, { files: SourceFile[]; bases: BaseVersion[]; onClash?: ClashChoice }>;

const PLAN = `{
  items { kind name action baseVersion version trusted trustedVersion diff url }
  problems { severity file line column field message }
  missing { kind name }
  clashes { kind name }
}`;
const FILES = '$files: [FileInput!]!';
const BASES = '$bases: [BaseVersionInput!]';

const MODES: Record<'apply' | 'import', { plan: Planning; save: Saving }> = {
  apply: {
    plan: operation(`query (${FILES}) { plan: planDefinitions(files: $files) ${PLAN} }`),
    save: operation(
      `mutation (${FILES}, ${BASES}) { plan: applyDefinitions(files: $files, baseVersions: $bases) ${PLAN} }`,
    ),
  },
  import: {
    plan: operation(
      `query (${FILES}, $onClash: ClashChoice) { plan: planImport(files: $files, onClash: $onClash) ${PLAN} }`,
    ),
    save: operation(
      `mutation (${FILES}, ${BASES}, $onClash: ClashChoice) {
        plan: importDefinitions(files: $files, baseVersions: $bases, onClash: $onClash) ${PLAN} }`,
    ),
  },
};

type Mode = keyof typeof MODES;

const NOTHING_SAVED = 'Nothing was saved.';

function parseBase(text: string): BaseVersion {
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
  onClash?: ClashChoice,
): Promise<{ files: SourceFile[]; plan: Plan }> {
  const { files, problems } = await readSources(paths);
  if (files.length === 0) requireNoErrors({ problems }, NOTHING_SAVED);
  const { plan } = await send(MODES[mode].plan, { files, onClash }).catch((error: unknown) => {
    if (!isRefusal(error, 'BAD_INPUT')) throw error;
    requireNoErrors({ problems }, NOTHING_SAVED);
    throw noDefinitions(paths);
  });
  if (problems.length > 0) requireNoErrors({ problems: [...problems, ...plan.problems] }, NOTHING_SAVED);
  return { files, plan };
}

function adviceOn({ missing }: Pick<Plan, 'missing'>): string {
  return missing.length > 0
    ? ` Connect these first: ${missing.map(({ kind, name }) => `${kind}/${name}`).join(', ')}.`
    : '';
}

function askAboutClashes({ clashes }: Plan): Promise<ClashChoice> {
  const clash = `This workspace has a different ${clashes.map(labelOf).join(', ')}.`;
  const refusal = new CliError('CONFLICT', `${clash} Pass --overwrite or --copy. ${NOTHING_SAVED}`, {
    details: { clashes },
  });
  return choose(clash, ['overwrite', 'copy'], refusal);
}

/** What saving these files would do. */
export async function planFiles(mode: Mode, paths: string[], onClash?: ClashChoice): Promise<Plan> {
  const { plan } = await draw(mode, paths, onClash);
  requireNoErrors(plan, adviceOn(plan).trim());
  return plan;
}

/** Saves all or nothing, on top of the given versions and, for the rest, those that the plan saw. */
export async function saveFiles(mode: Mode, paths: string[], choices: Choices = {}): Promise<Plan> {
  const { files, plan } = await draw(mode, paths, choices.onClash);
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
  const saved = await send(MODES[mode].save, { files, bases: [...bases.values()], onClash }).catch(
    (error: unknown) => {
      if (!isRefusal(error, 'INVALID_DEFINITION', 'FORBIDDEN') || !error.options.details?.problems)
        throw error;
      const result = error.options.details as unknown as Omit<Plan, 'items'>;
      if (error.code === 'INVALID_DEFINITION') requireNoErrors(result, NOTHING_SAVED + adviceOn(result));
      showProblems(result.problems);
      throw new CliError(error.code, error.message, { result });
    },
  );
  showProblems(saved.plan.problems);
  return saved.plan;
}
