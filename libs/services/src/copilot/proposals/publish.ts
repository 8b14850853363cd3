import { DRAFTABLE_KINDS, ForgeError, type Outcome, pathOfDefinition, pathOfReview } from '@forge/domain';
import { z } from 'zod';
import { labelOf } from '../../definitions/find';
import { publishDefinitions } from '../../definitions/publish';
import { reviewPublishing } from '../../definitions/review';
import { planRollBack, rollBack } from '../../definitions/roll-back';
import { requestPublishing } from '../../publish-requests/request';
import { basisOf, defineProposal, factsOf, noteIf } from './proposal';

const named = {
  kind: z.enum(DRAFTABLE_KINDS).optional().describe('Default: an agent or a workflow'),
  name: z.string(),
};

export const publishDraft = defineProposal({
  description:
    'Proposes to publish a draft, with whatever it uses that is only a draft. Where runs keep to a trusted version, ' +
    'it asks the admins through the Inbox, and nothing is live until one approves.',
  args: z.strictObject({
    ...named,
    askAdmin: z.boolean().optional().describe('Asks the admins in any case, so that it is trusted too'),
  }),
  async propose(ctx, { askAdmin, ...name }) {
    const review = await reviewPublishing(ctx, { ...name, chosen: [] });
    const included = review.items.filter((item) => item.included);
    const leftOut = review.items.filter((item) => !item.included);
    const [first] = included;
    const asks = askAdmin || review.needsAdmin;
    if (!first || !(first.version.draft || asks))
      throw new ForgeError('NOT_FOUND', `${name.name} has no draft.`);
    const { row } = first;
    const items = included.map((each) => ({
      kind: each.row.kind,
      name: each.row.name,
      version: each.version.version,
    }));
    const saved = { type: 'saved', kind: row.kind, name: row.name, version: first.version.version } as const;
    return {
      review: {
        summary: `${asks ? 'Ask an admin to publish' : 'Publish'} the ${row.kind} ${row.name}`,
        facts: factsOf({
          Publishes: items.map((item) => `${labelOf(item)}, version ${item.version}`).join('\n'),
          'Stays a draft': leftOut.map((item) => labelOf(item.row)).join('\n'),
        }),
        diff: included.map(({ diff }) => diff).join(''),
        notes: [
          ...noteIf(
            asks,
            'neutral',
            'The request goes to the Inbox. Approving it there publishes and trusts these versions.',
          ),
          ...noteIf(
            !asks,
            'attention',
            'Its triggers and callers get it at once. It is untrusted until an admin trusts it.',
          ),
        ],
      },
      basis: included.map((each) => `${basisOf(each.row)}/${each.version.version}`).join(),
      async carryOut(joined): Promise<Outcome> {
        if (asks) {
          await requestPublishing(joined, { items });
          return { ...saved, verb: 'Asked to publish', path: pathOfReview(row) };
        }
        await publishDefinitions(joined, { items });
        return { ...saved, verb: 'Published', path: pathOfDefinition(row) };
      },
    };
  },
});

export const rollBackTool = defineProposal({
  description:
    'Proposes to make an earlier version of an agent, workflow, skill or config live again, as a new version.',
  args: z.strictObject({
    ...named,
    to: z.int32().min(1).optional().describe('Default: the one that was live before the latest'),
  }),
  async propose(ctx, input) {
    const { row, from, to, diff } = await planRollBack(ctx, input);
    const { kind, name } = row;
    return {
      review: {
        summary: `Roll the ${kind} ${name} back to version ${to.version}`,
        diff,
        notes: [
          {
            tone: 'attention',
            text: 'Its triggers and callers get it at once. Runs that are under way keep their version.',
          },
        ],
      },
      basis: `${basisOf(row)}/${to.version}/${to.trusted}`,
      async carryOut(joined) {
        const { items } = await rollBack(joined, { kind, name, from, to: input.to });
        return {
          type: 'saved',
          verb: 'Rolled back',
          kind,
          name,
          version: items[0]?.latestVersion ?? null,
          path: pathOfDefinition(row),
        };
      },
    };
  },
});
