import { hasRole } from '@forge/domain';
import { type Command, Option } from 'commander';
import { send } from '../api/client';
import { type DefinitionName, labelOf, parseName } from '../definitions/names';
import { describeTrust, diffView } from '../definitions/plan-view';
import { requireNoErrors, showProblems } from '../definitions/problems';
import {
  PublishDocument,
  PublisherDocument,
  PublishReviewDocument,
  type PublishReviewQuery,
  RequestPublishingDocument,
} from '../definitions/publishing.generated';
import { badUsage, CliError, isRefusal } from '../failure';
import { examples, repeated, wholeNumber } from '../input/options';
import { note, printResult } from '../output';
import { lines } from '../terminal/text';

interface Options {
  version?: number;
  dryRun?: boolean;
  untrusted?: boolean;
  ask?: boolean;
  note?: string;
}

type Item = PublishReviewQuery['review']['items'][number];

interface Named extends DefinitionName {
  /** The one that was reviewed. Default: its newest draft. */
  version?: number;
}

/** As in `workflow/refund@3`. */
function parseNamed(text: string): Named {
  const [, name = '', version] = /^(.*?)(?:@(.*))?$/s.exec(text) ?? [];
  return { ...parseName(name), version: version === undefined ? undefined : wholeNumber(1)(version) };
}

function commandFor(items: Item[]): string {
  const names = items.map(({ definition, version }) => `${labelOf(definition)}@${version.version}`);
  return `forge publish ${names.join(' ')}`;
}

/** Those that are named, in their order, and then what they use that is only a draft. */
async function review(names: Named[]): Promise<{ items: Item[]; unpinned: Item[] }> {
  const reviews: Item[][] = [];
  for (const name of names)
    reviews.push((await send(PublishReviewDocument, { ...name, chosen: [] })).review.items);
  const named = reviews.flatMap((items) => items.slice(0, 1));
  const included = new Map<string, Item>();
  for (const item of [...named, ...reviews.flat().filter((each) => each.included)])
    if (!included.has(labelOf(item.definition))) included.set(labelOf(item.definition), item);
  for (const label of new Set(reviews.flat().map(({ definition }) => labelOf(definition))))
    if (!included.has(label))
      note(`It uses ${label}, whose draft stays a draft. Name that too to publish them together.`);
  const items = [...included.values()];
  const pinned = named.filter((_item, index) => names[index]?.version !== undefined);
  return { items, unpinned: items.filter((item) => !pinned.includes(item)) };
}

/** The newest version may be a minute old. So without its number, an admin trusts only a draft that is all their own. */
async function requireSeen(items: Item[], unpinned: Item[]): Promise<void> {
  const applied = unpinned.find(({ version }) => !version.draft && !version.trusted);
  if (applied) {
    const [label, number] = [labelOf(applied.definition), applied.version.version];
    throw new CliError(
      'NOT_FOUND',
      `${label} has no draft. Its latest version, v${number}, is published and untrusted. To trust that, name it as ${label}@${number}.`,
    );
  }
  const { user, workspace } = (await send(PublisherDocument, {})).viewer ?? {};
  if (!workspace || !hasRole(workspace.role, 'admin')) return;
  // An admin's draft is untrusted if it was saved on top of work that nobody has trusted.
  const unseen = unpinned.filter(
    ({ version: { draft, trusted, author } }) => draft && !(trusted && author.id === user?.id),
  );
  if (unseen.length === 0) return;
  const reasons = unseen.map(({ definition, version: { version, author } }) => {
    const why =
      author.id === user?.id ? 'builds on work that nobody has trusted' : `was saved by ${author.name}`;
    return `${labelOf(definition)} v${version} ${why}.`;
  });
  throw new CliError(
    'CONFIRMATION_REQUIRED',
    `Nothing was published. ${reasons.join(' ')} Read the changes with --dry-run, and then name the versions: ${commandFor(items)}`,
  );
}

/** Shows what would change, and fails where publishing would. */
async function rehearse(names: Named[], items: Item[], command: Command): Promise<void> {
  const chosen = items.map(({ definition }) => definition.id);
  const together: PublishReviewQuery['review'][] = [];
  for (const name of names) together.push((await send(PublishReviewDocument, { ...name, chosen })).review);
  const found = together.flatMap(({ problems }) => problems);
  const problems = [...new Map(found.map((problem) => [JSON.stringify(problem), problem])).values()];
  const result = { items, problems, needsAdmin: together.some(({ needsAdmin }) => needsAdmin) };
  const obstacles = items.flatMap(({ obstacle }) => obstacle ?? []);
  if (obstacles.length > 0) throw new CliError('CONFLICT', obstacles.join(' '), { result });
  requireNoErrors(result, 'It cannot be published.');
  const views = items.flatMap(({ definition, version, diff }) => [
    diffView(diff),
    `${labelOf(definition)} v${version.version} ${version.draft ? 'would be published' : 'is published'}.`,
  ]);
  printResult(
    command,
    result,
    lines([
      ...views,
      result.needsAdmin ? 'That takes an admin: use --ask.' : `To publish exactly this: ${commandFor(items)}`,
    ]),
  );
}

/** Says which command mends it. */
function withAdvice(error: unknown): never {
  if (!isRefusal(error, 'CONFLICT', 'FORBIDDEN')) throw error;
  const { needsAdmin, outdated } = (error.options.details ?? {}) as {
    needsAdmin?: true;
    outdated?: string[];
  };
  const advice = needsAdmin
    ? ' Add --ask.'
    : outdated?.[0]
      ? ` Run \`forge drafts update ${outdated[0]}\`.`
      : '';
  throw new CliError(error.code, error.message + advice, error.options);
}

async function publish(given: Named[], options: Options, command: Command): Promise<void> {
  if (options.version !== undefined && (given.length > 1 || given[0]?.version !== undefined))
    throw badUsage('--version goes with one plain name. For several, write each as NAME@VERSION.');
  if (options.note !== undefined && !options.ask) throw badUsage('--note goes with --ask.');
  const names = given.map((name) => ({ ...name, version: name.version ?? options.version }));
  const { items: reviewed, unpinned } = await review(names);
  const items = reviewed.map(({ definition: { kind, name }, version }) => ({
    kind,
    name,
    version: version.version,
  }));
  if (options.dryRun) return rehearse(names, reviewed, command);
  if (options.ask) {
    const { request } = await send(RequestPublishingDocument, { items, note: options.note }).catch(
      withAdvice,
    );
    const asked = items.map((item) => `${labelOf(item)} v${item.version}`).join(', ');
    const text = `Asked the admins to publish ${asked}. To follow it: forge runs watch ${request.runId}`;
    return printResult(command, request, text);
  }
  if (!options.untrusted) await requireSeen(reviewed, unpinned);
  const trust = options.untrusted ? false : undefined;
  const { published } = await send(PublishDocument, { items, trust }).catch(withAdvice);
  showProblems(published.problems);
  const done = published.items.map((item, index) => {
    const verb = reviewed[index]?.version.draft ? 'is published' : 'has no draft. It is published';
    return `${labelOf(item)} v${item.version} ${verb}, and ${describeTrust(item)}.`;
  });
  printResult(command, published, lines(done));
}

export function publishCommand(program: Command): void {
  program
    .command('publish')
    .summary('make drafts live')
    .description(
      'Make drafts live, all or none, with whatever they use that is only a draft. An admin trusts them too, ' +
        'and so must name the version of any draft that is not their own work.',
    )
    .argument(
      '<kind/name...>',
      'such as workflow/refund, or workflow/refund@3 for that version; an agent or a workflow needs only its name',
      repeated(parseNamed),
    )
    .option('--version <n>', 'the draft that you reviewed (default: the newest)', wholeNumber(1))
    .addOption(new Option('--dry-run', 'show what would change, and publish nothing'))
    .addOption(new Option('--untrusted', 'as an admin, publish without trusting').conflicts('ask'))
    .option('--ask', 'ask the admins, through the Inbox, to publish and trust')
    .option('--note <text>', 'what to tell them')
    .addHelpText(
      'after',
      examples(
        'forge publish workflow/refund --dry-run',
        'forge publish workflow/refund@3 skill/tone@2',
        'forge publish workflow/refund --ask --note "Raises the limit to 200"',
      ),
    )
    .action(publish);
}
