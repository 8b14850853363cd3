import type { JsonObject, Preview, Review } from '@forge/domain';
import { send } from '../api/client';
import {
  ApprovalDocument,
  type ApprovalFragment,
  DecideDocument,
  type DecideMutationVariables,
} from './approvals.generated';

/** What the API sends as JSON. */
interface Shapes {
  args: JsonObject | null;
  argsSchema: JsonObject | null;
  firstArgs: JsonObject | null;
  form: JsonObject | null;
  formValues: JsonObject | null;
  previews: Preview[];
  review: Review | null;
}

export type Approval = Omit<ApprovalFragment, keyof Shapes> & Shapes;

export async function readApproval(id: string): Promise<Approval> {
  return (await send(ApprovalDocument, { id })).approval as unknown as Approval;
}

export async function decide(input: DecideMutationVariables): Promise<Approval> {
  return (await send(DecideDocument, input)).approval as unknown as Approval;
}
