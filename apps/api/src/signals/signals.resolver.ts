import type { Json } from '@forge/domain';
import { type Context, type Receipt, signalRun } from '@forge/services';
import { Args, ArgsType, Field, ID, Mutation, ObjectType, Resolver } from '@nestjs/graphql';
import { MaxLength } from 'class-validator';
import { Ctx } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { IdArgs } from '../runs/types';

@ArgsType()
class SignalArgs extends IdArgs {
  @Field(() => String) @MaxLength(200) event!: string;
  @Field(() => JsonScalar, { nullable: true }) data?: Json;
  @Field(() => String, {
    nullable: true,
    description: 'Tells a repeat from a new event. Without it, every event is new',
  })
  idempotencyKey?: string | null;
}

@ObjectType()
class EventReceipt implements Receipt {
  @Field(() => ID) runId!: string;
  @Field(() => Boolean, { description: 'The run had it already, so it was ignored' }) duplicate!: boolean;
}

@Resolver()
export class SignalsResolver {
  @Mutation(() => EventReceipt, {
    description: 'Sends an event that a step waits for, or will. GONE once the run has ended',
  })
  signalRun(@Ctx() ctx: Context, @Args() { id, event, data, idempotencyKey }: SignalArgs): Promise<Receipt> {
    return signalRun(ctx, id, { name: event, body: data ?? {}, idempotencyKey });
  }
}
