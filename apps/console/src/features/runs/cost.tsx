import { formatCost } from '@forge/domain';
import type { ReactNode } from 'react';

interface Props {
  costUsd: number | null;
  costIsReserved: boolean;
}

const WHY =
  'A model call reported no usage, so it counts as what was reserved for it. The real cost is likely far lower.';

export function RunCost({ costUsd, costIsReserved }: Props): ReactNode {
  if (!costIsReserved || costUsd === null) return formatCost(costUsd);
  return <span title={WHY}>at most {formatCost(costUsd)}</span>;
}
