import {
  compareFields,
  DEFAULT_RUN_NEWS,
  describeTiming,
  ForgeError,
  type JsonObject,
  nextSlots,
  type ReviewNote,
  type Saved,
  type ScheduleDefinition,
  TRIGGER_KINDS,
} from '@forge/domain';
import { z } from 'zod';
import { requireRole } from '../../access/actors';
import { deleteDefinition } from '../../definitions/delete';
import { findDefinition } from '../../definitions/find';
import type { Context } from '../../platform/platform';
import { getTrigger } from '../../triggers/find';
import { pauseTrigger, renameTrigger, resumeTrigger } from '../../triggers/manage';
import { anchorFor } from '../../triggers/state';
import { pathOfTrigger, readTrigger, type Trigger } from '../../triggers/trigger';
import { basisOf, defineProposal, noteIf, type Reviewer } from './proposal';

const NEXT_RUNS = 3;
const LABELS = { name: 'Name', target: 'Runs', state: 'State', owner: 'Runs as' };
const SCHEDULE_LABELS = { ...LABELS, when: 'When', next: 'Next runs' };

interface Standing {
  document: Trigger['document'];
  paused: boolean;
  owner: string;
}

function standingOf({ document, pausedAt, owner }: Trigger): Standing {
  return { document, paused: pausedAt !== null, owner: owner.name };
}

function stateOf({ pausedAt, owner }: Trigger): string {
  return `/${pausedAt !== null}/${owner.id}`;
}

/** `saved` is for an interval, which keeps its beat. */
function columnOf({ document, paused, owner }: Standing, saved: Trigger | undefined): JsonObject {
  const notify = document.notify?.map(({ to, on = DEFAULT_RUN_NEWS }) => `${to} (${on.join(', ')})`);
  const state = { state: paused ? 'Paused' : 'Active', owner, ...(notify && { notify }) };
  if (document.kind !== 'schedule') return { ...document, ...state };
  const { cron, every, timezone = 'UTC', ...rest } = document;
  const now = saved?.now ?? new Date();
  const clock = new Intl.DateTimeFormat('en-GB', {
    dateStyle: 'medium',
    timeStyle: 'long',
    timeZone: timezone,
  });
  const next = nextSlots(document, anchorFor(every, saved, now), now, NEXT_RUNS).map((slot) =>
    clock.format(slot),
  );
  const when = [describeTiming(document), ...(cron ? [cron] : [])];
  return { ...rest, ...state, when, next: paused ? 'None, while it is paused' : next };
}

function ownerNote(
  { actor }: Context,
  kind: string,
  saved: Trigger | undefined,
  doing: string,
  { runAs }: Trigger['document'],
): ReviewNote[] {
  if (runAs)
    return noteIf(
      saved?.document.runAs !== runAs,
      'attention',
      `It will run as the service account ${runAs}.`,
    );
  const former = saved ? `, and no longer as ${saved.owner.name}` : '';
  const text = `${doing} makes you the owner of this ${kind}: it will run as you${former}.`;
  return noteIf(saved?.owner.id !== actor.userId, 'attention', text);
}

export const reviewSchedule: Reviewer<ScheduleDefinition> = async (ctx, { before, after, row }) => {
  if (before?.notify?.length && !after.notify?.length) {
    const message =
      "You cannot remove a schedule's notification list. Keep it, or give a link with console_link.";
    throw new ForgeError('FORBIDDEN', message);
  }
  const saved = row && (await readTrigger(ctx.db.manager, row.id));
  const proposed = {
    document: after,
    paused: Boolean(saved?.pausedAt),
    owner: after.runAs ?? ctx.actor.name,
  };
  return {
    table: compareFields(
      saved ? columnOf(standingOf(saved), saved) : null,
      columnOf(proposed, saved),
      SCHEDULE_LABELS,
    ),
    notes: ownerNote(ctx, 'schedule', saved, 'Saving', after),
    state: saved && stateOf(saved),
  };
};

interface Action {
  words: [now: string, done: Saved['verb']];
  /** Null when it is gone. */
  after: Partial<Standing> | null;
  notes: ReviewNote[];
  act(ctx: Context): Promise<unknown>;
}

function actionsOn(
  ctx: Context,
  trigger: Trigger,
  to: string,
): Record<'pause' | 'resume' | 'rename' | 'delete', Action> {
  const { kind, name, document } = trigger;
  const owner = document.runAs ?? ctx.actor.name;
  const loss = {
    schedule: 'Its run history goes with it.',
    webhook: 'Its address stops working, and its log goes with it.',
    mailbox: 'Its log goes with it, and the mail stays on its server.',
  }[kind];
  return {
    pause: {
      words: ['Pause', 'Paused'],
      after: { paused: true },
      notes: [],
      act: (joined) => pauseTrigger(joined, { kind, name }),
    },
    resume: {
      words: ['Resume', 'Resumed'],
      after: { paused: false, owner },
      notes: ownerNote(ctx, kind, trigger, 'Resuming', document),
      act: (joined) => resumeTrigger(joined, { kind, name }),
    },
    rename: {
      words: ['Rename', 'Renamed'],
      after: { document: { ...document, name: to }, owner },
      notes: ownerNote(ctx, kind, trigger, 'Renaming', document),
      act: (joined) => renameTrigger(joined, { kind, name, to }),
    },
    delete: {
      words: ['Delete', 'Deleted'],
      after: null,
      notes: [{ tone: 'bad', text: `${loss} This cannot be undone.` }],
      act: (joined) => deleteDefinition(joined, { kind, name }),
    },
  };
}

export const changeTrigger = defineProposal({
  description: 'Proposes to pause, resume, rename or delete a schedule, a webhook or a mailbox.',
  args: z.strictObject({
    kind: z.enum(TRIGGER_KINDS),
    name: z.string(),
    action: z.enum(['pause', 'resume', 'rename', 'delete']),
    to: z.string().optional().describe('The new name, for rename'),
  }),

  async propose(ctx, { kind, name, action, to = name }) {
    requireRole(ctx.actor, 'builder');
    const row = await findDefinition(ctx, kind, name);
    const trigger = await getTrigger(ctx, { kind, name });
    const now = standingOf(trigger);
    if (action === 'rename' && to === name) throw new ForgeError('BAD_INPUT', 'Give the new name in "to".');
    if (action === (now.paused ? 'pause' : 'resume'))
      throw new ForgeError('CONFLICT', `The ${kind} ${name} is ${now.paused ? 'paused' : 'active'} already.`);

    const chosen = actionsOn(ctx, trigger, to)[action];
    const { words, after, notes } = chosen;
    const columns = [columnOf(now, trigger), after && columnOf({ ...now, ...after }, trigger)] as const;
    return {
      review: {
        summary: `${words[0]} the ${kind} ${name}`,
        table: compareFields(...columns, kind === 'schedule' ? SCHEDULE_LABELS : LABELS),
        notes,
      },
      basis: basisOf(row) + stateOf(trigger),
      subjects: [row],
      async carryOut(joined) {
        await chosen.act(joined);
        const named = after?.document?.name ?? name;
        return {
          type: 'saved',
          verb: words[1],
          kind,
          name: named,
          version: null,
          path: pathOfTrigger(trigger),
        };
      },
    };
  },
});
