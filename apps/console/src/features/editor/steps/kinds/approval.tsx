import { approvalOf } from '@forge/domain';
import { STEP_LOOKS } from '../../../definitions/step-kinds';
import { ApprovalFields } from '../human-input';
import type { KindEditor } from './kind';

export const approval: KindEditor<'approval'> = {
  ...STEP_LOOKS.approval,
  hint: 'Wait for an approval, or for a form',
  blank: { approval: true },
  summary: (step) => approvalOf(step)?.message ?? 'Wait for an approval',
  Form: ({ slot }) => <ApprovalFields slot={slot} />,
};
