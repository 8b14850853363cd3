import { type CallKind, WHOLE_STEP } from '@forge/domain';
import {
  type Context,
  type EventBatch,
  followEnd,
  followEvents,
  followRuns,
  readEvents,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  ID,
  Int,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { CallKindEnum, IdArgs, RunType } from './types';

@ObjectType('RunEvent')
class RunEventType {
  @Field(() => Int, { description: 'From 1, with no gaps' }) seq!: number;
  @Field(() => Date) at!: Date;
  @Field(() => String, {
    description:
      'run.status, step.status, step.retry, call.status, text, notice, runtime, file, event, approval.status or part.status',
  })
  type!: string;
  @Field(() => String, { nullable: true, description: 'Of the run, visit, call or approval' })
  status?: string;
  @Field(() => Int, { nullable: true }) visit?: number;
  @Field(() => Int, { nullable: true }) item?: number;
  @Field(() => String, { nullable: true }) stepId?: string;
  @Field(() => Int, { nullable: true }) call?: number;
  @Field(() => CallKindEnum, { nullable: true }) kind?: CallKind;
  @Field(() => String, { nullable: true, description: 'Of the model, tool, child, file, event or branch' })
  name?: string;
  @Field(() => String, {
    nullable: true,
    description: "More of a model call's reply. Drop it all if that call ends as anything but succeeded",
  })
  text?: string;
  @Field(() => String, { nullable: true }) message?: string;
  @Field(() => Int, { nullable: true, description: 'The attempt that a retry will be' }) attempt?: number;
  @Field(() => Date, { nullable: true }) retryAt?: Date;
  @Field(() => ID, { nullable: true }) approvalId?: string;
  @Field(() => ID, { nullable: true, description: 'The block or branch whose step it is' }) runId?: string;
}

@ObjectType()
class RunEventBatch {
  @Field(() => String, { description: 'Pass it as `after` to go on' }) cursor!: string;
  @Field(() => Boolean) hasMore!: boolean;
  @Field(() => Boolean, { description: 'The run has ended, and these are the last of its events' })
  ended!: boolean;
}

@ObjectType({ description: 'Says that a list is worth fetching again' })
export class Change {
  @Field(() => String) revision!: string;
}

@ArgsType()
class EventsArgs extends IdArgs {
  @Field(() => String, {
    nullable: true,
    description: "A run's or a batch's cursor. Default: from the start",
  })
  after?: string | null;
}

@Resolver(() => RunEventBatch)
export class EventsResolver {
  @Query(() => RunEventBatch)
  runLog(@Ctx() ctx: Context, @Args() args: EventsArgs): Promise<EventBatch> {
    return readEvents(ctx, args);
  }

  @Subscription(() => RunEventBatch, {
    ...asSent,
    description: 'Sends a first batch at once, and ends with the run',
  })
  runEvents(@Request() request: ApiRequest, @Args() args: EventsArgs): Promise<AsyncGenerator<EventBatch>> {
    return followEvents(request, args);
  }

  @Subscription(() => RunType, { ...asSent, description: 'Sends the run once, when it has ended' })
  runEnded(@Request() request: ApiRequest, @Args() { id }: IdArgs): Promise<AsyncGenerator<RunType>> {
    return followEnd(request, id);
  }

  @Subscription(() => Change, {
    ...asSent,
    description: 'Sends at once, and when a run begins or changes status',
  })
  runsChanged(@Request() request: ApiRequest): AsyncGenerator<Change> {
    return followRuns(request);
  }

  @ResolveField(() => [RunEventType])
  events(@Parent() batch: EventBatch): RunEventType[] {
    return batch.events.map(({ seq, at, event }) => ({
      ...event,
      seq,
      at,
      item: 'item' in event && event.item !== WHOLE_STEP ? event.item : undefined,
      retryAt: event.type === 'step.retry' ? new Date(event.at) : undefined,
    }));
  }
}
