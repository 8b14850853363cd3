import { approvalOf } from '@forge/domain';
import { UserCheck } from 'lucide-react';
import { ApprovalFields } from '../human-input';
import type { KindEditor } from './kind';

export const approval: KindEditor<'approval'> = {
  label: 'Ask a person',
  icon: UserCheck,
  hint: 'Wait for an approval, or for a form',
  blank: { approval: true },
  summary: (step) => approvalOf(step)?.message ?? 'Wait for an approval',
  Form: ({ slot }) => <ApprovalFields slot={slot} />,
};
