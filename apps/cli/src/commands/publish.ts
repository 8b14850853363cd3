import { type Command, Option } from 'commander';
import { send } from '../api/client';
import { type DefinitionName, labelOf, parseName } from '../definitions/names';
import { describeTrust, diffView } from '../definitions/plan-view';
import { requireNoErrors, showProblems } from '../definitions/problems';
import {
  PublishDocument,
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

/** Those that are named, and then what they use that is only a draft. */
async function review(names: DefinitionName[], version: number | undefined): Promise<Item[]> {
  const reviews: Item[][] = [];
  for (const name of names)
    reviews.push((await send(PublishReviewDocument, { ...name, version, chosen: [] })).review.items);
  const byLabel = (items: Item[]): Map<string, Item> =>
    new Map(items.map((item) => [labelOf(item.definition), item]));
  const included = byLabel([
    ...reviews.flatMap((items) => items.slice(0, 1)),
    ...reviews.flat().filter((item) => item.included),
  ]);
  for (const label of byLabel(reviews.flat()).keys())
    if (!included.has(label))
      note(`It uses ${label}, whose draft stays a draft. Name that too to publish them together.`);
  return [...included.values()];
}

/** A command that is meant for drafts must not trust, unseen, an edit that someone else applied. */
function requireDrafts(reviewed: Item[]): void {
  const found = reviewed.find(({ version }) => !version.draft && !version.trusted);
  if (!found) return;
  const [label, number] = [labelOf(found.definition), found.version.version];
  throw new CliError(
    'NOT_FOUND',
    `${label} has no draft. Its latest version, v${number}, is published and untrusted. To trust that, give --version ${number}.`,
  );
}

/** Shows what would change, and fails where publishing would. */
async function rehearse(names: DefinitionName[], items: Item[], command: Command): Promise<void> {
  const chosen = items.map(({ definition }) => definition.id);
  const together: PublishReviewQuery['review'][] = [];
  const version = names.length === 1 ? items[0]?.version.version : undefined;
  for (const name of names)
    together.push((await send(PublishReviewDocument, { ...name, version, chosen })).review);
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
    lines([...views, ...(result.needsAdmin ? ['That takes an admin: use --ask.'] : [])]),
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

async function publish(names: DefinitionName[], options: Options, command: Command): Promise<void> {
  if (options.version !== undefined && names.length > 1) throw badUsage('--version goes with one name.');
  if (options.note !== undefined && !options.ask) throw badUsage('--note goes with --ask.');
  const reviewed = await review(names, options.version);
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
  if (options.version === undefined && !options.untrusted) requireDrafts(reviewed);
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
      'Make drafts live, all or none, with whatever they use that is only a draft. An admin trusts them too.',
    )
    .argument(
      '<kind/name...>',
      'such as workflow/refund; an agent or a workflow needs only its name',
      repeated(parseName),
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
        'forge publish workflow/refund skill/tone',
        'forge publish workflow/refund --ask --note "Raises the limit to 200"',
      ),
    )
    .action(publish);
}
