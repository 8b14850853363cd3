import type { StepKind } from '@forge/domain';
import {
  Bell,
  Calculator,
  Globe,
  Hourglass,
  type LucideIcon,
  Sparkles,
  UserCheck,
  Workflow,
  Wrench,
} from 'lucide-react';

export const STEP_LOOKS: Record<StepKind, { label: string; icon: LucideIcon }> = {
  prompt: { label: 'Prompt', icon: Sparkles },
  tool: { label: 'Tool', icon: Wrench },
  http: { label: 'HTTP request', icon: Globe },
  set: { label: 'Compute', icon: Calculator },
  wait: { label: 'Wait', icon: Hourglass },
  call: { label: 'Agent or workflow', icon: Workflow },
  notify: { label: 'Notify', icon: Bell },
  approval: { label: 'Ask a person', icon: UserCheck },
};
