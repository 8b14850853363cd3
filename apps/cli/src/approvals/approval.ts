import type { ApprovalKind, ApprovalStatus, Json, JsonObject, Preview, Review } from '@forge/domain';
import { send } from '../api/client';
import { operation } from '../api/operation';

export interface ApprovalSummary {
  id: string;
  runId: string;
  kind: ApprovalKind;
  status: ApprovalStatus;
  summary: string;
  source: string;
  stepId: string;
  args: JsonObject | null;
  revision: number;
  audience: string;
  canApprove: boolean;
  createdAt: string;
  deadline: string | null;
}

export interface Approval extends ApprovalSummary {
  message: string | null;
  previews: Preview[];
  firstArgs: JsonObject | null;
  review: Review | null;
  item: number | null;
  itemCount: number | null;
  argsSchema: JsonObject | null;
  form: JsonObject | null;
  formValues: JsonObject | null;
  quorum: number;
  votes: { name: string; comment: string | null; at: string }[];
  approveOnTimeout: boolean;
  whyNotApprove: string | null;
  forVisitor: boolean;
  requester: { name: string };
  decidedBy: { name: string } | null;
  decidedAt: string | null;
  comment: string | null;
}

interface DecisionInput {
  id: string;
  decision: 'approve' | 'reject' | 'takeAsDone';
  comment?: string;
  args?: JsonObject;
  values?: JsonObject;
  output?: Json;
  revision?: number;
}

export const SUMMARY_FIELDS =
  'id runId kind status summary source stepId args revision audience canApprove createdAt deadline';

const FIELDS = `${SUMMARY_FIELDS} message previews firstArgs review item itemCount argsSchema form formValues quorum
  votes { name comment at } approveOnTimeout whyNotApprove forVisitor requester { name } decidedBy { name } decidedAt comment`;

const GET = operation<{ approval: Approval }, { id: string }>(
  `query ($id: ID!) { approval(id: $id) { ${FIELDS} } }`,
);

const DECIDE = operation<{ approval: Approval }, DecisionInput>(`
  mutation ($id: ID!, $decision: Decision!, $comment: String, $args: JSON, $values: JSON, $output: JSON, $revision: Int) {
    approval: decideApproval(
      id: $id, decision: $decision, comment: $comment, args: $args, values: $values, output: $output, revision: $revision
    ) { ${FIELDS} }
  }`);

export async function readApproval(id: string): Promise<Approval> {
  return (await send(GET, { id })).approval;
}

export async function decide(input: DecisionInput): Promise<Approval> {
  return (await send(DECIDE, input)).approval;
}
