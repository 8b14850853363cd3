import type { ApprovalKind } from '@forge/domain';
import { CircleHelp, Hand, type LucideIcon, Sparkles, SquareTerminal, Wrench } from 'lucide-react';
import { createContext, useContext } from 'react';

interface KindWords {
  label: string;
  icon: LucideIcon;
  /** Over the preview, while it is pending. */
  preview: string;
  approve: string;
  reject: string;
  /** Under the box for a rejection's reason. */
  afterReject: string;
}

export const APPROVAL_KINDS: Record<ApprovalKind, KindWords> = {
  step: {
    label: 'Step approval',
    icon: Hand,
    preview: 'What will happen',
    approve: 'Approve',
    reject: 'Reject',
    afterReject: 'The step is not carried out. The run ends, unless the step says where to go instead.',
  },
  tool: {
    label: 'Tool call',
    icon: Wrench,
    preview: 'What will happen',
    approve: 'Approve',
    reject: 'Reject',
    afterReject: 'The call is not made. If a model asked for it, the model is told your reason.',
  },
  permission: {
    label: 'Permission',
    icon: SquareTerminal,
    preview: 'What it may do, once',
    approve: 'Approve',
    reject: 'Reject',
    afterReject: 'The agent is stopped, and its run is abandoned.',
  },
  change: {
    label: 'Forge asks',
    icon: Sparkles,
    preview: 'What will happen',
    approve: 'Allow',
    reject: 'Deny',
    afterReject: 'Nothing is done. Forge is told your reason, and revises its proposal.',
  },
  unknownOutcome: {
    label: 'Unknown outcome',
    icon: CircleHelp,
    preview: 'What was sent',
    approve: 'Call again',
    reject: 'Fail the step',
    afterReject: 'The call is not made again, and the step fails.',
  },
};

export const InChat = createContext(false);

/** In a chat the agent is asking the reader, who declines. Elsewhere an operator rejects. */
export function useKindWords(kind: ApprovalKind): KindWords {
  const words = APPROVAL_KINDS[kind];
  return useContext(InChat) && kind === 'permission' ? { ...words, reject: 'Decline' } : words;
}
