import { stringify } from 'yaml';
import { LIMITS } from '../limits';
import {
  type ApprovalCard,
  type ApprovalKind,
  type ApprovalStatus,
  titleOfAsking,
  whyPassedOn,
} from '../runs/approvals';
import { headlineOf, WORDS_WITHHELD } from '../runs/summary';
import { filesIn } from '../values/files';
import type { JsonObject } from '../values/json';
import { firstLine } from '../values/text';
import { EXACT_NUMBER_TAG } from '../values/yaml-tags';

/** An approval as it stands now. */
export interface SlackQuestion {
  kind: ApprovalKind;
  status: ApprovalStatus;
  source: string;
  stepId: string;
  summary: string;
  card: ApprovalCard;
  form: JsonObject | null;
  argsSchema: JsonObject | null;
  quorum: number;
  votes: { name: string }[];
  deadline: Date | null;
  approveOnTimeout: boolean;
  comment: string | null;
  requester: string;
  decider: string | null;
  /** Its run is untrusted, and the channel takes no words of such a run. */
  withheld: boolean;
  /** It is a direct message to someone who can no longer see the approval. */
  hidden: boolean;
  stranded: boolean;
  /** Of the notice that it was posted for. */
  event: string;
}

/** All of it is plain text. */
export interface SlackCard {
  title: string;
  origin: string;
  message?: string;
  /** Exactly what will happen, one text for each item. */
  details: string[];
  notes: string[];
  deadline?: { at: Date; then: string };
  /** Whether it has Approve and Reject. It never has unless it shows the whole question. */
  decidable: boolean;
  linkLabel: string;
}

/** These show as nothing, or turn the text around them round. */
const UNSEEN = /[^\P{Cc}\t\n]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

const ONLY_IN_CONSOLE: Partial<Record<ApprovalKind, string>> = {
  unknownOutcome: 'This call may have been carried out already. Say in Forge what to do about it.',
  change: 'Review this change in Forge.',
};

export function slackCardOf(question: SlackQuestion): SlackCard {
  const { kind, status, source, stepId, card, form, deadline, withheld } = question;
  const origin = `Step ${stepId}, for ${question.requester}`;
  const past = {
    title: `${source} asked for a decision`,
    origin,
    decidable: false,
    linkLabel: 'Open in Forge',
  };
  if (question.hidden) return { ...past, details: [], notes: ['This is no longer yours to decide.'] };

  const message = headlineOf(card)?.trim();
  const details = card.previews.filter((preview) => Object.keys(preview).length > 0).map(writtenOut);
  const fits =
    (card.items ?? 0) <= card.previews.length &&
    details.length <= LIMITS.slackCardItems &&
    [message, ...details].join('').length <= LIMITS.slackCardChars;
  const obstacle = withheld
    ? WORDS_WITHHELD
    : (ONLY_IN_CONSOLE[kind] ??
      (form ? 'This asks for values, so answer it in Forge.' : undefined) ??
      (fits ? undefined : 'This is too long to show whole here, so decide it in Forge.'));
  const shown = withheld
    ? { details: [] }
    : fits
      ? { message, details }
      : { message: question.summary, details: [] };

  const edited = card.firstArgs ? ['An approver has edited the arguments.'] : [];
  if (status !== 'pending') return { ...past, ...shown, notes: [...edited, outcomeOf(question)] };

  const { reassigned } = card;
  const reason = reassigned?.comment && !withheld ? firstLine(reassigned.comment) : null;
  const notes = [
    ...edited,
    ...whyPassedOn(reassigned && { ...reassigned, comment: reason }, question.stranded),
    obstacle ?? (filesIn(card).length > 0 ? 'To see what its files hold, open it in Forge.' : undefined),
    progressOf(question),
  ];
  const then = question.approveOnTimeout ? 'it is approved automatically' : 'it expires';
  return {
    ...shown,
    title: titleOfAsking(source, question.event),
    origin,
    notes: notes.filter((note) => note !== undefined),
    deadline: deadline ? { at: deadline, then } : undefined,
    decidable: !obstacle,
    linkLabel: !obstacle && question.argsSchema ? 'Open or edit in Forge' : 'Open in Forge',
  };
}

/** As YAML, which keeps a text of many lines readable, and needs to know no kind of effect. */
function writtenOut(preview: object): string {
  const options = { lineWidth: 0, aliasDuplicateObjects: false, customTags: [EXACT_NUMBER_TAG] };
  const escape = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return stringify(preview, options).replace(/\n$/, '').replace(UNSEEN, escape);
}

function namesOf(votes: SlackQuestion['votes']): string {
  return new Intl.ListFormat('en-GB').format(votes.map(({ name }) => name));
}

function progressOf({ quorum, votes }: SlackQuestion): string | undefined {
  if (quorum === 1) return undefined;
  return `${votes.length} of ${quorum} approvals${votes.length > 0 ? `: ${namesOf(votes)}` : ''}`;
}

function outcomeOf({ kind, status, decider, votes, comment, withheld }: SlackQuestion): string {
  if (status === 'withdrawn') return 'No longer needs an answer';
  if (status === 'expired') return 'Nobody decided in time';
  if (!decider) return 'Approved when the time ran out';
  const reason = comment && !withheld ? `: ${firstLine(comment)}` : '';
  if (status === 'takenAsDone') return `Taken as done by ${decider}${reason}`;
  if (kind === 'unknownOutcome')
    return `${decider} chose to ${status === 'approved' ? 'call again' : 'fail the step'}${reason}`;
  return status === 'approved' ? `Approved by ${namesOf(votes)}${reason}` : `Rejected by ${decider}${reason}`;
}
