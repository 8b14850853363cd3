import { cutText, ForgeError, isCopilotRun, LIMITS, type PageContext, type PageKind } from '@forge/domain';
import { getDefinition } from '../definitions/find';
import { getIssue } from '../issues/find';
import type { Context } from '../platform/platform';
import { getRun } from '../runs/find';
import { readDefinitionText } from '../tools/definitions';
import { issueView } from '../tools/issue-views';
import { runView } from '../tools/run-views';

export interface PageRef {
  kind: PageKind;
  /** An issue's or a run's id, or an agent's or workflow's name. */
  id: string;
}

const READERS: Record<PageKind, (ctx: Context, id: string) => Promise<Omit<PageContext, 'kind'>>> = {
  async issue(ctx, id) {
    const { number, title } = await getIssue(ctx, id);
    return { label: `Issue #${number}: ${title}`, text: JSON.stringify(await issueView(ctx, { id })) };
  },
  async run(ctx, id) {
    // It would reach an agent, in a conversation that admins can read.
    if (isCopilotRun(await getRun(ctx, id)))
      throw new ForgeError('FORBIDDEN', 'What you said to Forge is never passed on to an agent.');
    const view = await runView(ctx, { id, first: 25 });
    return { label: `Run of ${view.of as string}`, text: JSON.stringify(view) };
  },
  async definition(ctx, name) {
    const { kind, version, yaml } = await readDefinitionText(ctx, await getDefinition(ctx, { name }));
    return { label: `${kind === 'agent' ? 'Agent' : 'Workflow'} ${name} v${version}`, text: yaml };
  },
};

/** The client only names the page. What it says is read here, with the actor's own access. */
export async function readPageContext(ctx: Context, { kind, id }: PageRef): Promise<PageContext> {
  const { label, text } = await READERS[kind](ctx, id);
  return { kind, label, text: cutText(text, LIMITS.pageContextChars) };
}
