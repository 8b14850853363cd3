import {
  BULK_ACTIONS,
  BULK_STATES,
  BULK_STATUSES,
  type BulkAction,
  type BulkState,
  type BulkStatus,
  type JsonObject,
} from '@forge/domain';
import type { BulkCounts } from '@forge/services';
import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { connectionType } from '../graphql/connection';
import { enumType, JsonScalar } from '../graphql/scalars';
import { SideEffectType } from './retries.resolver';

export const BulkActionEnum = enumType('BulkAction', BULK_ACTIONS);
export const BulkStateEnum = enumType('BulkState', BULK_STATES);
const BulkStatusEnum = enumType('BulkStatus', BULK_STATUSES);

@ObjectType('BulkOperation', { description: 'A retry or cancellation of many runs, from its preview on' })
export class BulkOperationType {
  @Field(() => ID) id!: string;
  @Field(() => BulkActionEnum) action!: BulkAction;
  @Field(() => BulkStatusEnum, { description: 'While `checking` or `ready`, it is a preview' })
  status!: BulkStatus;
  @Field(() => JsonScalar, { description: 'What its runs were chosen by' }) filter!: JsonObject;
  @Field(() => Boolean) currentVersion!: boolean;
  @Field(() => Boolean) undo!: boolean;
  @Field(() => Boolean) acceptsSideEffects!: boolean;
  @Field(() => Boolean) asksFirst!: boolean;
  @Field(() => Int, { nullable: true }) perMinute!: number | null;
  @Field(() => String, { nullable: true }) whyStopped!: string | null;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { nullable: true }) startedAt!: Date | null;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

@ObjectType('BulkCounts', { description: 'The runs of a bulk operation, by state' })
export class BulkCountsType implements BulkCounts {
  @Field(() => Int) total!: number;
  @Field(() => Int) unchecked!: number;
  @Field(() => Int, { description: 'To be done. After a stop, never reached' }) ready!: number;
  @Field(() => Int, { description: 'In a preview: their retries could repeat a side effect' }) risky!: number;
  @Field(() => Int) done!: number;
  @Field(() => Int, { description: 'Not retried, as that could repeat a side effect' }) heldBack!: number;
  @Field(() => Int, { description: 'Refused, each for its `reason`' }) skipped!: number;
  @Field(() => Int) retriesSucceeded!: number;
  @Field(() => Int, { description: 'Retries that have ended in any other way' }) retriesFailed!: number;
}

@ObjectType('BulkRun', { description: 'One of the runs of a bulk operation' })
export class BulkRunType {
  @Field(() => ID) runId!: string;
  @Field(() => BulkStateEnum) state!: BulkState;
  @Field(() => String, { nullable: true }) reason!: string | null;
  @Field(() => [SideEffectType], {
    nullable: true,
    description: 'The first 20 calls that its retry could repeat',
  })
  sideEffects!: SideEffectType[] | null;
  @Field(() => ID, { nullable: true }) retryId!: string | null;
}

export const BulkOperationConnection = connectionType('BulkOperation', BulkOperationType);
export const BulkRunConnection = connectionType('BulkRun', BulkRunType);
