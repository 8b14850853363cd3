import {
  adviceToAdd,
  type ConfigDefinition,
  configNamesOf,
  type ConfigRead,
  configReadsOf,
  declaresConfig,
  type Definition,
  didYouMean,
  type Located,
  type Problem,
  problemAt,
  targetOf,
  whyUnfilled,
} from '@forge/domain';
import { keyOf, type Name, nameOf } from './catalogue';
import { type Change, isWrite } from './change';
import { labelOf } from './find';
import { severityOfFlaw, usersAfter } from './flaws';
import type { DefinitionHandler, Planning } from './handlers';

function changeOf({ changes }: Planning, name: Name): Change | undefined {
  return [...changes.values()].find(({ item }) => keyOf(nameOf(item)) === keyOf(name));
}

/** The latest version, as it will be after these changes, or the draft of what has never been published. */
function documentAfter(planning: Planning, name: Name): Definition | undefined {
  const { catalogue, draft } = planning;
  const row = catalogue.holder(name);
  const open = row && (draft || row.latestVersion === 0) ? catalogue.draft(row) : undefined;
  return changeOf(planning, name)?.definition ?? open?.document ?? (row && catalogue.document(row));
}

function whyMissing({ name, path }: ConfigRead, known: string[]): string {
  const advice = didYouMean(name, known) || adviceToAdd({ namespace: 'config', name });
  const asText = path[0] === 'instructions' ? ' (to keep the braces as text, write \\{{)' : '';
  return `there is no config "${name}"${asText}${advice}`;
}

/** What has been running without the config can still be edited and rolled back to. */
function wasSavedWith({ catalogue }: Planning, { row, origin }: Change, config: string): boolean {
  const saved = row && catalogue.document(row);
  return origin?.via === 'rollBack' || (saved ? configNamesOf(saved).includes(config) : false);
}

/** A run does without a config that a trigger or an agent's instructions name, so the check of references passes those. */
function unreadConfigs(planning: Planning, source: Located, change: Change): Problem[] {
  const { definition, item } = change;
  const targetName = targetOf(definition);
  const target = targetName && documentAfter(planning, { namespace: 'runnable', name: targetName });
  if (target && declaresConfig(target)) return [];
  const names = planning.catalogue.rows.flatMap(({ kind, name }) => (kind === 'config' ? name : []));
  return configReadsOf(definition).flatMap((read) => {
    if (!read.optional) return [];
    const name = { namespace: 'config', name: read.name } as const;
    const config = documentAfter(planning, name) as ConfigDefinition | undefined;
    const message = config ? whyUnfilled(read, config.value) : whyMissing(read, names);
    const severity =
      !config && wasSavedWith(planning, change, read.name) ? 'warning' : severityOfFlaw(planning, item);
    return message ? problemAt(source, { severity, path: read.path, message }) : [];
  });
}

function untrustedConfigs(planning: Planning, source: Located, { definition, item }: Change): Problem[] {
  if (!isWrite(item) || !item.trusted || item.draft) return [];
  const paths = new Map(configReadsOf(definition).map(({ name, path }) => [name, path]));
  return [...paths].flatMap(([name, path]) => {
    const wanted = { namespace: 'config', name } as const;
    const config = changeOf(planning, wanted)?.item ?? planning.catalogue.row(wanted);
    const message = `nobody has trusted config/${name}, so the runs that read it are untrusted: review it, and trust it`;
    return config?.trustedVersion === null ? problemAt(source, { severity: 'warning', path, message }) : [];
  });
}

/** Only a warning, since a config and its readers are edited one after the other. */
async function strandedReaders(
  planning: Planning,
  source: Located,
  { definition, item }: Change,
): Promise<Problem[]> {
  if (definition.kind !== 'config' || item.action !== 'update') return [];
  return (await usersAfter(planning, item)).flatMap(({ document, visible }) => {
    // One that is among the files has its own error.
    if (changeOf(planning, nameOf(document))) return [];
    const fault = configReadsOf(document)
      .map((read) => read.name === item.name && whyUnfilled(read, definition.value))
      .find(Boolean);
    const message = visible
      ? `${labelOf(document)} needs a change too: ${fault}`
      : 'something that is not shared with you reads a field that this value does not have';
    return fault ? problemAt(source, { severity: 'warning', path: ['value'], message }) : [];
  });
}

/** Until now their placeholder has been text, or a field of a trigger's body. */
async function newReaders(
  planning: Planning,
  source: Located,
  { definition, item, row }: Change,
): Promise<Problem[]> {
  if (definition.kind !== 'config' || row?.latestVersion) return [];
  return (await usersAfter(planning, item)).flatMap(({ document, visible }) => {
    if (changeOf(planning, nameOf(document))) return [];
    const reader = visible ? labelOf(document) : 'something that is not shared with you';
    const message = `${reader} already has {{config.${item.name}}}, which will now be this value`;
    return problemAt(source, { severity: 'warning', path: ['name'], message });
  });
}

export const configDefinitions: DefinitionHandler = {
  async check(planning) {
    const problems: Problem[] = [];
    for (const [source, change] of planning.changes) {
      problems.push(
        ...unreadConfigs(planning, source, change),
        ...untrustedConfigs(planning, source, change),
        ...(await strandedReaders(planning, source, change)),
        ...(await newReaders(planning, source, change)),
      );
    }
    return problems;
  },
};
