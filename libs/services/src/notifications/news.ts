import {
  type Decider,
  describeBudget,
  describeReset,
  firstLine,
  formatDuration,
  formatUsd,
  hasRole,
  isNamed,
  isPerson,
  type Listener,
  pathOfDefinition,
  placeToApprove,
  titleOfAsking,
  toText,
  whyPassedOn,
  outcomeOfRequest,
  PUBLISH_REQUEST,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { readWorkspaceBudgets } from '../budgets/list';
import { readCredentials, whyNotConnected } from '../credentials/state';
import { canSeeDefinition } from '../definitions/visibility';
import { Issue } from '../issues/entities';
import { readActing } from '../journal/acting';
import { Approval, ballotOf } from '../journal/approval-entity';
import { Run } from '../journal/entities';
import { planOf } from '../journal/plan';
import type { Notice, NoticeEvent, NoticeMessage } from '../notices/entities';
import { listenersFor } from '../notices/raise';
import type { Actor } from '../platform/platform';
import { preparedOn } from '../platform/prepared';
import { findRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { visibleRun } from '../runs/find';
import { pathOfTrigger, readTrigger } from '../triggers/trigger';
import { joinsStorm, moveToSurvivor, summaryOf } from './storms';

export type Member = Pick<Actor, 'workspaceId' | 'email'> & Decider;

/** What a notice says, and to whom. */
export interface News {
  message: NoticeMessage;
  people: Member[];
  channels: string[];
}

/** Undefined if what it is about has been deleted. */
type Composer = (manager: EntityManager, notice: Notice, members: Member[]) => Promise<News | undefined>;

const OUTPUT_CHARS = 500;

function split(listeners: string[], members: Member[]): Omit<News, 'message'> {
  const named = listeners.filter(isPerson);
  return {
    people: members.filter((member) => isNamed(named, member)),
    channels: listeners.filter((listener) => !isPerson(listener)),
  };
}

/** A list tells nobody of a run that is hidden from them, and no channel of a private one. */
async function hearersOf(
  manager: EntityManager,
  run: Run,
  listeners: string[],
  members: Member[],
): Promise<Omit<News, 'message'>> {
  const { people, channels } = split(listeners, members);
  return { people: await thoseWhoSee(manager, run, people), channels: run.privateTo ? [] : channels };
}

async function thoseWhoSee(manager: EntityManager, run: Run, people: Member[]): Promise<Member[]> {
  const seeing: Member[] = [];
  for (const person of people) {
    const sql = `SELECT FROM runs r WHERE r.id = $1 AND ${visibleRun('r', person)}`;
    if ((await runSql(manager, sql, [run.id])).length > 0) seeing.push(person);
  }
  return seeing;
}

/** With nobody else to hear of a failure, the trigger's owner does, or the admins if that is no member. */
function orOwner(
  hearers: Omit<News, 'message'>,
  ownerId: string | null,
  members: Member[],
): Omit<News, 'message'> {
  const isHeard = hearers.people.length > 0 || hearers.channels.length > 0;
  if (isHeard || ownerId === null) return hearers;
  const owner = members.filter(({ userId }) => userId === ownerId);
  return { people: owner.length > 0 ? owner : members.filter(isAdmin), channels: [] };
}

const ofApproval: Composer = async (manager, { event, approvalId, runId, createdAt }, members) => {
  const [approval] = await findRows(manager, Approval, { id: approvalId ?? '' });
  const [run] = await findRows(manager, Run, { id: runId ?? '' });
  if (!approval || !run) return undefined;
  const lists = await runSql<{ notify: Listener[] | null }>(
    manager,
    'SELECT notify FROM runs WHERE id = ANY($1)',
    [run.lineage],
  );
  const listeners = lists.flatMap(({ notify }) => listenersFor(notify, 'waiting'));
  const { people, channels } = await hearersOf(manager, run, listeners, members);
  const ballot = ballotOf(approval);
  const isAsked = (member: Member): boolean =>
    typeof placeToApprove(ballot, member) !== 'string' || (approval.stranded && isAdmin(member));

  const { id, source, summary, escalatesAt, deadline } = approval;
  const due = escalatesAt ?? deadline;
  const left = due && formatDuration(Math.round((due.getTime() - createdAt.getTime()) / 1000) * 1000);
  const title = titleOfAsking(source, event);
  const text = [
    summary,
    ...whyPassedOn(approval.card.reassigned, approval.stranded),
    left && `Time to answer: ${left}.`,
  ];
  const message = { title, text: text.filter(Boolean).join('\n\n'), path: `/inbox/${id}` };
  const asked = members.filter(isAsked);
  // A reminder is for those who can act on it.
  return event === 'reminder'
    ? { message, people: approval.status === 'pending' ? asked : [], channels: [] }
    : { message, people: [...asked, ...people], channels };
};

const ofStandIn: Composer = (_manager, { recipientId, detail }, members) => {
  const message = {
    title: `You are to stand in for ${detail}`,
    text: 'While they are away, the approvals that name them or one of their groups are in your Inbox too.',
    path: '/settings/away',
  };
  return Promise.resolve({
    message,
    people: members.filter(({ userId }) => userId === recipientId),
    channels: [],
  });
};

/** What is left undone needs a person, so its actor always hears, or the admins if the actor has gone. */
async function ofFailedCleanup(
  manager: EntityManager,
  run: Run,
  name: string,
  members: Member[],
): Promise<News> {
  const lists = await runSql<Pick<Run, 'notify'>>(manager, 'SELECT notify FROM runs WHERE id = ANY($1)', [
    run.lineage,
  ]);
  const listeners = lists.flatMap(({ notify }) => listenersFor(notify, 'failed'));
  const acting = await readActing(preparedOn(manager), run);
  const actor = members.filter(({ userId }) => userId === acting.userId);
  const { people, channels } = await hearersOf(manager, run, listeners, members);
  return {
    message: {
      title: `${name} could not clean up`,
      text: run.error?.message ?? '',
      path: `/runs/${run.parentId}`,
    },
    people: [...(actor.length > 0 ? actor : members.filter(({ role }) => hasRole(role, 'admin'))), ...people],
    channels,
  };
}

async function newsOfEnd(
  manager: EntityManager,
  run: Run,
  name: string,
  failed: boolean,
  members: Member[],
): Promise<News> {
  if (run.trigger === 'cleanup') return ofFailedCleanup(manager, run, name, members);
  const hearers = await hearersOf(
    manager,
    run,
    listenersFor(run.notify, failed ? 'failed' : 'finished'),
    members,
  );
  if (name === PUBLISH_REQUEST) {
    const title = outcomeOfRequest(run.input, run.status);
    return { message: { title, text: run.error?.message ?? '', path: `/runs/${run.id}` }, ...hearers };
  }
  const title = `${name} ${['rejected', 'cancelled'].includes(run.status) ? 'was ' : ''}${run.status}`;
  const text = run.error?.message ?? firstLine(toText(run.output ?? ''), OUTPUT_CHARS);
  return {
    message: { title, text, path: `/runs/${run.id}` },
    ...orOwner(hearers, failed && run.triggerId ? (run.heirId ?? run.actorId) : null, members),
  };
}

/** Those who asked to hear of every end still do in a storm of equal failures, and get no summary of it. */
const ofEnd: Composer = async (manager, notice, members) => {
  const { event, runId, detail } = notice;
  const [own] = await findRows(manager, Run, { id: runId ?? '' });
  const run = own ?? (event === 'failedAgain' ? await moveToSurvivor(manager, notice) : undefined);
  if (!run) return undefined;
  const { name } = (await planOf(manager, run)).definition;
  const news = await newsOfEnd(manager, run, name, event !== 'finished', members);
  // A draft is its builder's experiment. Only what it could not undo is anyone else's concern.
  if (run.ofDraft && run.trigger !== 'cleanup') return { ...news, people: [], channels: [] };
  const { error } = run;
  if (event === 'finished' || !error) return news;

  const ofEvery = await hearersOf(manager, run, listenersFor(run.notify, 'finished'), members);
  const people = news.people.filter((person) => !ofEvery.people.includes(person));
  const channels = news.channels.filter((channel) => !ofEvery.channels.includes(channel));
  if (event === 'failedAgain')
    return {
      people,
      channels,
      message: await summaryOf(manager, { ...run, error }, name, news.message, detail ?? ''),
    };
  const others = [...people.map(({ userId }) => userId), ...channels];
  const isHeld = others.length > 0 && (await joinsStorm(manager, notice, { ...run, error }, others));
  return isHeld ? { ...news, ...ofEvery } : news;
};

const ofAssignment: Composer = async (manager, { issueId, recipientId, detail }, members) => {
  const [issue] = await findRows(manager, Issue, { id: issueId ?? '' });
  if (!issue) return undefined;
  return {
    message: {
      title: `${detail} assigned you issue #${issue.number}`,
      text: issue.title,
      path: `/issues/${issue.id}`,
    },
    people: members.filter(({ userId }) => userId === recipientId),
    channels: [],
  };
};

/** For whoever assigned the issue, and whoever filed it. */
const ofUnfinishedIssue: Composer = async (manager, { issueId, runId, detail }, members) => {
  const [issue] = await findRows(manager, Issue, { id: issueId ?? '' });
  const [run] = await findRows(manager, Run, { id: runId ?? '' });
  if (!issue || !run) return undefined;
  const { name } = (await planOf(manager, run)).definition;
  const concerned = members.filter(
    ({ userId }) => userId === (run.heirId ?? run.actorId) || userId === issue.authorId,
  );
  return {
    message: {
      title: `${name} did not finish issue #${issue.number}`,
      text: `${issue.title}: ${detail}`,
      path: `/issues/${issue.id}`,
    },
    people: await thoseWhoSee(manager, run, concerned),
    channels: [],
  };
};

const ofTrigger: Composer = async (manager, { event, triggerId, detail }, members) => {
  const trigger = await readTrigger(manager, triggerId ?? '');
  if (!trigger) return undefined;
  const { kind, name, target, owner, document } = trigger;
  const seeing = members.filter((member) => canSeeDefinition(member, target));
  const listed = split(listenersFor(document.notify, 'failed'), seeing);
  const [text, path] = [detail ?? '', pathOfTrigger(trigger)];
  if (event !== 'triggerPaused') {
    const what = event === 'missed' ? 'missed its time to start' : 'could not start';
    const message = { title: `The ${kind} ${name} ${what} ${target.name}`, text, path };
    return { message, ...orOwner(listed, owner.id, seeing) };
  }
  return {
    message: {
      title: `The ${kind} ${name} has paused`,
      text: `${text} Whoever resumes it takes it over.`,
      path,
    },
    people: [...listed.people, ...members.filter(isAdmin)],
    channels: listed.channels,
  };
};

const ofSend: Composer = (_manager, { detail }, members) => {
  const message = {
    title: 'A notification was not delivered',
    text: detail ?? '',
    path: '/settings/channels',
  };
  return Promise.resolve({ message, people: members.filter(isAdmin), channels: [] });
};

const ofCredential: Composer = async (manager, { workspaceId, detail }, members) => {
  const [state] = await readCredentials(manager, workspaceId, [detail ?? '']);
  const why = state && whyNotConnected(state);
  if (!why) return undefined;
  const message = {
    title: `Connect the credential ${state.name}`,
    text: `${why} Whatever uses it waits until then.`,
    path: pathOfDefinition(state.document),
  };
  return { message, people: members.filter(isAdmin), channels: [] };
};

const ofHandOver: Composer = (_manager, { recipientId, detail }, members) => {
  const message = { title: 'You have taken over someone’s work', text: detail ?? '', path: '/runs' };
  return Promise.resolve({
    message,
    people: members.filter(({ userId }) => userId === recipientId),
    channels: [],
  });
};

/** The admins hear for a service account. */
const ofExpiringKey: Composer = (_manager, { recipientId, detail }, members) => {
  const message = { title: 'An API key is about to expire', text: detail ?? '', path: '/settings/keys' };
  return Promise.resolve({ message, ...orOwner({ people: [], channels: [] }, recipientId, members) });
};

const ofBudget: Composer = async (manager, { workspaceId, detail }, members) => {
  const budget = (await readWorkspaceBudgets(manager, workspaceId)).find(({ id }) => id === detail);
  if (!budget) return undefined;
  const { name, spentUsd, document } = budget;
  const message = {
    title: `The budget ${name} has reached 80%`,
    text: `${describeBudget(budget)} has spent ${formatUsd(spentUsd)}. Model calls are refused once it is used up. ${describeReset(budget)}`,
    path: '/usage',
  };
  const { people, channels } = split(document.notify?.map(({ to }) => to) ?? [], members);
  return { message, people: [...members.filter(isAdmin), ...people], channels };
};

function isAdmin({ role }: Member): boolean {
  return hasRole(role, 'admin');
}

/** A post and a test are born with their message. */
export const COMPOSERS: Record<NoticeEvent, Composer | null> = {
  waiting: ofApproval,
  escalated: ofApproval,
  nextQuestion: ofApproval,
  reminder: ofApproval,
  standIn: ofStandIn,
  failed: ofEnd,
  failedAgain: ofEnd,
  finished: ofEnd,
  notStarted: ofTrigger,
  missed: ofTrigger,
  triggerPaused: ofTrigger,
  undelivered: ofSend,
  reconnect: ofCredential,
  assigned: ofAssignment,
  unfinished: ofUnfinishedIssue,
  handedOver: ofHandOver,
  keyExpiring: ofExpiringKey,
  budget: ofBudget,
  post: null,
  test: null,
};
