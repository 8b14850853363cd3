import { type DefinitionKind, describeTiming, hasRole, type JsonObject } from '@forge/domain';
import { findUsers } from '../access/accounts';
import { listBudgets } from '../budgets/list';
import type { StoredDefinition } from '../definitions/entities';
import { labelOf } from '../definitions/find';
import { listGroupMembers } from '../definitions/groups';
import { findBarred } from '../definitions/in-use';
import { findEmbed, getEmbedUsage, problemOfEmbed } from '../embeds/manage';
import type { Context } from '../platform/platform';
import { describePlugins } from '../plugins/manage';
import { getTrigger, listDeliveries, listFirings } from '../triggers/find';
import { listMailboxMessages } from '../triggers/mailboxes/manage';
import { readMailboxStatus } from '../triggers/mailboxes/state';
import { nextRunsOf } from '../triggers/schedules/preview';
import type { Trigger } from '../triggers/trigger';

const RECENT = { first: 10 };

type Reader = (ctx: Context, row: StoredDefinition) => Promise<JsonObject>;

function standingOf({ owner, pausedAt, pauseReason }: Trigger): JsonObject {
  return { runsAs: owner.name, paused: pausedAt !== null, pauseReason };
}

const whetherRunnable: Reader = async (ctx, { id }): Promise<JsonObject> => {
  const whyNotRun = (await findBarred(ctx, [id])).get(id);
  return whyNotRun ? { whyNotRun } : {};
};

// Each names its fields: a webhook's record also has its signing secret, and an embed's has its key.
const READERS: Partial<Record<DefinitionKind, Reader>> = {
  agent: whetherRunnable,
  workflow: whetherRunnable,

  async group(ctx, { id }) {
    const [members] = await listGroupMembers(ctx, [id]);
    const users = await findUsers(ctx, members?.map(({ userId }) => userId) ?? []);
    return { membersNow: users.map(({ email, name }) => email ?? name) };
  },

  async schedule(ctx, { name }) {
    const schedule = await getTrigger(ctx, { kind: 'schedule', name });
    const { nodes } = await listFirings(ctx, { name, ...RECENT });
    return {
      ...standingOf(schedule),
      when: describeTiming(schedule.document),
      nextRuns: schedule.pausedAt ? [] : nextRunsOf(schedule, { count: 3 }).map((at) => at.toISOString()),
      lastFirings: nodes.map(({ dueAt, status, reason, runId }) => ({
        due: dueAt.toISOString(),
        status,
        reason,
        runId,
      })),
    };
  },

  async webhook(ctx, { name }) {
    const webhook = await getTrigger(ctx, { kind: 'webhook', name });
    const { nodes } = await listDeliveries(ctx, { name, ...RECENT });
    return {
      ...standingOf(webhook),
      signed: webhook.signingScheme !== null,
      lastDeliveries: nodes.map(({ createdAt, outcome, reason, runId }) => ({
        at: createdAt.toISOString(),
        outcome,
        reason,
        runId,
      })),
    };
  },

  async mailbox(ctx, { id, name }) {
    const mailbox = await getTrigger(ctx, { kind: 'mailbox', name });
    const { lookedAt, problem } = await readMailboxStatus(ctx.db.manager, id);
    const { nodes } = await listMailboxMessages(ctx, { name, ...RECENT });
    return {
      ...standingOf(mailbox),
      lookedAt: lookedAt?.toISOString() ?? null,
      problem,
      lastMessages: nodes.map(({ createdAt, outcome, reason, runId }) => ({
        at: createdAt.toISOString(),
        outcome,
        reason,
        runId,
      })),
    };
  },

  async embed(ctx, { id, name }) {
    const embed = await findEmbed(ctx, id);
    const usage = (await getEmbedUsage(ctx, name)).slice(0, RECENT.first);
    return {
      revoked: Boolean(embed?.revokedAt),
      runsAs: embed?.owner.name ?? null,
      problem: embed ? await problemOfEmbed(ctx, embed) : null,
      usage: usage.map((day) => ({ ...day })),
    };
  },

  async budget(ctx, { id }): Promise<JsonObject> {
    const budget =
      hasRole(ctx.actor.role, 'admin') && (await listBudgets(ctx)).find((each) => each.id === id);
    return budget
      ? {
          spentUsd: budget.spentUsd,
          reservedUsd: budget.reservedUsd,
          resetsAt: budget.resetsAt.toISOString(),
        }
      : {};
  },

  async plugin(ctx, row) {
    const [plugin] = await describePlugins(ctx, [row]);
    return { members: plugin?.members.map(labelOf) ?? [] };
  },
};

/** What is true of a definition and is no part of any version. */
export async function stateOf(ctx: Context, row: StoredDefinition): Promise<JsonObject> {
  return (await READERS[row.kind]?.(ctx, row)) ?? {};
}
