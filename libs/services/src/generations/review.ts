import {
  type AgentDefinition,
  didYouMean,
  extractDocument,
  isError,
  readDefinitions,
  referencesOf,
  splitToolName,
  toolUsesOf,
  toYaml,
} from '@forge/domain';
import { listToolSources } from '../connections/tools';
import { Catalogue } from '../definitions/catalogue';
import { workOut } from '../definitions/plan';
import type { Context } from '../platform/platform';
import type { GenerationBrief } from './entities';

const PROBLEMS_SHOWN = 20;

type Review = { draft: AgentDefinition; problems: [] } | { draft?: undefined; problems: string[] };

/** Accepts a model's reply only if this person could save it as it is, and all that it names exists. */
export async function reviewDraft(ctx: Context, reply: string, brief: GenerationBrief): Promise<Review> {
  const read = (text: string): ReturnType<typeof readDefinitions> =>
    readDefinitions([{ path: 'agent.yaml', text }]);
  const written = read(extractDocument(reply));
  const [first, ...others] = written.all;
  if (first && (others.length > 0 || first.definition.kind !== 'agent')) {
    return { problems: ['Write exactly one definition, with `kind: agent`.'] };
  }
  const valid = written.definitions[0]?.definition as AgentDefinition | undefined;
  const draft = valid && (await completed(ctx, valid, brief));

  const { plan } = await workOut(ctx.db.manager, ctx, draft ? read(toYaml([draft])) : written, 'apply');
  const problems = [
    ...plan.problems
      .filter(isError)
      .map(({ field, line, message }) => `${field || `line ${line}`}: ${message}`),
    ...(draft ? await inventions(ctx, draft) : []),
  ];
  if (draft && problems.length === 0) return { draft, problems: [] };
  return {
    problems: problems.length > 0 ? problems.slice(0, PROBLEMS_SHOWN) : ['The reply holds no definition.'],
  };
}

/** What is not left to the model: a name that is free, and what the conversation really used. */
async function completed(
  ctx: Context,
  draft: AgentDefinition,
  { model, tools }: GenerationBrief,
): Promise<AgentDefinition> {
  const catalogue = await Catalogue.open(ctx.db.manager, ctx.actor.workspaceId);
  let { name } = draft;
  for (let count = 2; catalogue.holder({ namespace: 'runnable', name }); count++)
    name = `${draft.name.slice(0, 58)}-${count}`;

  const named = new Set(toolUsesOf(draft).map(({ tool }) => tool));
  const forgotten = tools.filter((tool) => !named.has(tool) && !named.has(`${splitToolName(tool).server}/*`));
  return {
    ...draft,
    name,
    ...(model && { model }),
    ...(forgotten.length > 0 && { tools: [...(draft.tools ?? []), ...forgotten] }),
  };
}

/** What a definition may name unchecked, because only a run can tell. */
async function inventions(ctx: Context, draft: AgentDefinition): Promise<string[]> {
  const sources = await listToolSources(ctx);
  const offered = sources.flatMap(({ name, tools }) =>
    tools.length > 0 ? [`${name}/*`, ...tools.map((tool) => tool.name)] : [],
  );
  return [
    ...toolUsesOf(draft)
      .filter(({ tool }) => !offered.includes(tool))
      .map(({ tool, field }) => `${field}: there is no tool "${tool}"${didYouMean(tool, offered)}`),
    ...referencesOf(draft)
      .filter(({ namespace }) => namespace === 'secret')
      .map(({ name }) => `Leave out the secret "${name}": the person adds secrets afterwards.`),
  ];
}
