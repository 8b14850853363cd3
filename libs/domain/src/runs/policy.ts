import { isCopilotRun } from '../copilot/names';
import type { Rehearsal } from '../evaluations/names';

/** Where a run comes from. A run under it has the same. */
interface RunOrigin {
  embedId: string | null;
  rehearsal: Rehearsal | null;
  restored: boolean;
  ofDraft: boolean;
}

/** All that is special about a run. The kernel goes by this, and never asks whose run it is. */
export interface RunPolicy {
  /** Answers in place of people, and of the calls that are not to be made. */
  script?: Omit<Rehearsal, 'evaluationId' | 'replay'>;
  /** The run whose record answers for the world. Nothing is sent, nobody is asked, and no time is waited or limited. */
  follows?: string;
  /** A question that names nobody goes to the admins as well as the actor. */
  asksAdmins: boolean;
  /** People are notified of its questions. */
  announcesQuestions: boolean;
  /** Its questions say that they hold up a visitor. */
  forVisitor: boolean;
  /** Its memory, and its last run. */
  readsMemory: boolean;
  writesMemory: boolean;
  workspaceTools: boolean;
  /** Its record is older than the world, so what it has yet to send may have been sent. */
  mayHaveActed: boolean;
  whyNoRetry?: string;
  /** In place of naming the versions that lack trust. */
  whyUntrusted?: string;
}

const ORDINARY: RunPolicy = {
  asksAdmins: true,
  announcesQuestions: true,
  forVisitor: false,
  readsMemory: true,
  writesMemory: true,
  workspaceTools: true,
  mayHaveActed: false,
};

const OF_VISITOR: Partial<RunPolicy> = {
  forVisitor: true,
  readsMemory: false,
  writesMemory: false,
  workspaceTools: false,
  whyNoRetry: 'This run answered a visitor, and only the visitor can ask again.',
};

// Forge asks the person who is chatting with it, and a mail would carry the conversation outside.
const OF_COPILOT: Partial<RunPolicy> = {
  asksAdmins: false,
  announcesQuestions: false,
  whyNoRetry: "This is a reply of Forge's. Send the message again.",
};

const OF_EVALUATION: Partial<RunPolicy> = {
  announcesQuestions: false,
  writesMemory: false,
  whyNoRetry: 'This run is a case of an evaluation. Run the evaluation again.',
};

const OF_TRIAL: Partial<RunPolicy> = {
  whyNoRetry: 'This run is a try of one step. Try it again from the editor.',
  whyUntrusted:
    "A try of a step is trusted only when an admin makes it, and the definition's latest version is trusted.",
};

function ofReplay({ sourceId, ofVisitor }: NonNullable<Rehearsal['replay']>): Partial<RunPolicy> {
  return {
    ...(ofVisitor && OF_VISITOR),
    follows: sourceId,
    whyNoRetry: 'This run is a replay of another. Start a new replay.',
  };
}

export const NO_ORIGIN: RunOrigin = { embedId: null, rehearsal: null, restored: false, ofDraft: false };

export function originOf({ embedId, rehearsal, restored, ofDraft }: RunOrigin): RunOrigin {
  return { embedId, rehearsal, restored, ofDraft };
}

export function policyOf(run: RunOrigin & Parameters<typeof isCopilotRun>[0]): RunPolicy {
  return {
    ...ORDINARY,
    // What is published reads that memory.
    ...(run.ofDraft && { writesMemory: false }),
    ...(run.rehearsal && { ...OF_EVALUATION, script: run.rehearsal }),
    ...(run.rehearsal?.trial && OF_TRIAL),
    ...(run.rehearsal?.replay && ofReplay(run.rehearsal.replay)),
    ...(isCopilotRun(run) && OF_COPILOT),
    ...(run.embedId !== null && OF_VISITOR),
    mayHaveActed: run.restored,
  };
}
