import type {
  CaseScore,
  CaseStatus,
  EvaluationDefinition,
  EvaluationStatus,
  ModelDefinition,
  Pins,
  Role,
  Score,
  ScoredCase,
  Scorer,
} from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

/** As they were when it started. */
type EvaluationSettings = Pick<
  EvaluationDefinition,
  'concurrency' | 'timeout' | 'sideEffects' | 'approvals' | 'stubs'
> & { scorers: Scorer[]; /** Of its case file. */ ignoredColumns?: string[] };

/** One execution of an evaluation, or of cases that no definition holds. */
@Entity('evaluation_runs')
export class EvaluationRun {
  /** Also its shared cap's. */
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid', { nullable: true }) evaluationId!: string | null;
  @Column('uuid') targetId!: string;
  /** Whose golden set it used. */
  @Column('uuid', { nullable: true }) collectionId!: string | null;
  /** Its target's. */
  @Column('integer') version!: number;
  /** One of the versions that it pins was a draft. */
  @Column('boolean') ofDraft!: boolean;
  @Column('json') pins!: Pins;
  @Column('json') settings!: EvaluationSettings;
  @Column('json', { nullable: true }) judge!: ModelDefinition | null;
  @Column('uuid') actorId!: string;
  @Column('text') actorRole!: Role;
  /** It draws on a private collection, so it is its actor's alone, as its runs are. */
  @Column('boolean') isPrivate!: boolean;
  @Column('text') status!: EvaluationStatus;
  @Column('integer') caseCount!: number;
  @Column('json', { nullable: true }) scores!: Score[] | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

@Entity('evaluation_cases')
export class EvaluationCase {
  @PrimaryColumn('uuid') evaluationRunId!: string;
  @PrimaryColumn('integer') number!: number;
  /** The same for the same input and variables, by which two evaluations are compared. */
  @Column('text') key!: string;
  @Column('json') given!: ScoredCase;
  @Column('text') status!: CaseStatus;
  @Column('uuid', { nullable: true }) runId!: string | null;
  /** The start of it, as text. */
  @Column('json', { nullable: true }) output!: string | null;
  @Column('json', { nullable: true }) error!: string | null;
  @Column('json') scores!: CaseScore[];
  /** It failed because the evaluation's spend cap left no room to run or judge it. */
  @Column('boolean') capped!: boolean;
}
