import type {
  ApprovalCard,
  ApprovalKind,
  ApprovalStatus,
  AskedPeople,
  Audience,
  Ballot,
  Json,
  JsonObject,
  Outcome,
  Role,
} from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

interface Vote {
  userId: string;
  name: string;
  /** The name of the absent person whose stand-in they were. */
  onBehalfOf?: string;
  comment: string | null;
  at: string;
}

@Entity('approvals')
export class Approval {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid') runId!: string;
  @Column('uuid') rootId!: string;
  @Column('integer') visit!: number;
  @Column('integer') item!: number;
  /** Null when the question is about the step itself. */
  @Column('integer', { nullable: true }) call!: number | null;
  @Column('text') stepId!: string;
  /** The agent or workflow that asks, for approvers who cannot see the run. */
  @Column('text') source!: string;
  @Column('text') kind!: ApprovalKind;
  @Column('text') status!: ApprovalStatus;
  @Column('json') summary!: string;
  @Column('json') card!: ApprovalCard;
  /** The arguments that will be sent, and no others. */
  @Column('json', { nullable: true }) args!: JsonObject | null;
  /** Present where the arguments may be edited. */
  @Column('json', { nullable: true }) argsSchema!: JsonObject | null;
  /** A JSON Schema of the values to ask for. */
  @Column('json', { nullable: true }) form!: JsonObject | null;
  /** The form's defaults, until someone has filled it in. */
  @Column('json', { nullable: true }) formValues!: JsonObject | null;
  /** Raised by each edit. */
  @Column('integer') revision!: number;
  @Column('uuid') requesterId!: string;
  /** Who else counts as having asked, such as the maker of a service account's key. */
  @Column('uuid', { array: true }) behindIds!: string[];
  @Column('boolean') forVisitor!: boolean;
  @Column('uuid', { array: true }) approverIds!: string[];
  @Column('text', { array: true }) approverGroups!: string[];
  @Column('text', { nullable: true }) approverRole!: Role | null;
  @Column('boolean') askAdmins!: boolean;
  /** Of a step that works out its approvers: what they came to, for the questions about its calls. */
  @Column('json', { nullable: true }) computed!: AskedPeople | null;
  /** Too few people can approve it, and the admins have been told. */
  @Column('boolean') stranded!: boolean;
  @Column('uuid', { nullable: true }) reassignedBy!: string | null;
  @Column('integer') quorum!: number;
  @Column('boolean') allowSelf!: boolean;
  @Column('json') votes!: Vote[];
  /** The voters, and those for whom they stood in. */
  @Column('uuid', { array: true }) countedIds!: string[];
  @Column('json', { nullable: true }) reminders!: { everyMs: number; left: number } | null;
  @Column('timestamptz', { nullable: true }) remindsAt!: Date | null;
  @Column('json', { nullable: true }) escalation!: { people: string[]; timeoutMs: number } | null;
  @Column('timestamptz', { nullable: true }) escalatesAt!: Date | null;
  @Column('timestamptz', { nullable: true }) escalatedAt!: Date | null;
  /** Not set until any escalation has happened, so that the people it adds get their full time. */
  @Column('timestamptz', { nullable: true }) deadline!: Date | null;
  @Column('boolean') approveOnTimeout!: boolean;
  @Column('uuid', { nullable: true }) decidedBy!: string | null;
  /** The absent person whose stand-in decided. */
  @Column('uuid', { nullable: true }) decidedFor!: string | null;
  @Column('timestamptz', { nullable: true }) decidedAt!: Date | null;
  @Column('json', { nullable: true }) comment!: string | null;
  /** What a call that was taken as done returned, by the person's account. */
  @Column('json', { nullable: true }) output!: Json;
  /** When a worker came back to its step after the decision. */
  @Column('timestamptz', { nullable: true }) takenUpAt!: Date | null;
  /** When its one send was made. */
  @Column('timestamptz', { nullable: true }) spentAt!: Date | null;
  /** What came of a proposal of Forge's, and the id of any work that it started. */
  @Column('json', { nullable: true }) outcome!: Outcome | null;
  @Column('uuid', { nullable: true }) awaits!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}

export function audienceOf(approval: Approval): Audience {
  const { approverIds: userIds, approverGroups: groups, approverRole: role, askAdmins: admins } = approval;
  return { userIds, groups, role, admins };
}

export function columnsOfAudience({ userIds, groups, role, admins }: Audience): Partial<Approval> {
  return { approverIds: userIds, approverGroups: groups, approverRole: role, askAdmins: admins };
}

export function ballotOf(approval: Approval): Ballot {
  const { quorum, allowSelf, requesterId, behindIds, countedIds } = approval;
  return { audience: audienceOf(approval), quorum, allowSelf, requesterId, behindIds, countedIds };
}
