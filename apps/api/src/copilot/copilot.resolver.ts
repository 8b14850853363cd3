import type { Card, Review } from '@forge/domain';
import {
  type Approval,
  type Context,
  listCopilotChoices,
  readCard,
  readReview,
  sendInThread,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  ID,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { ApprovalType } from '../approvals/types';
import { SendMessageArgs } from '../conversations/conversations.resolver';
import { Ctx } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { RunType } from '../runs/types';

@ObjectType({ description: 'What you may give Forge, by name' })
class ForgeChoices {
  @Field(() => [String]) models!: string[];
  @Field(() => [String]) servers!: string[];
  @Field(() => [String]) collections!: string[];
}

@ArgsType()
class SendInForgeArgs extends SendMessageArgs {
  @Field(() => String, {
    nullable: true,
    description: "Forge's. Null is the default, and left out, it stays as it was",
  })
  model?: string | null;
  @Field(() => [String], {
    nullable: true,
    description: 'MCP servers for Forge. Left out, they stay as they were',
  })
  servers?: string[] | null;
  @Field(() => [String], {
    nullable: true,
    description: 'Collections for Forge. Left out, they stay as they were',
  })
  collections?: string[] | null;
}

@ObjectType()
class SentInForge {
  @Field(() => ID, { description: 'Of the conversation with Forge' }) conversationId!: string;
  @Field(() => RunType) run!: RunType;
}

@Resolver(() => ApprovalType)
export class CopilotResolver {
  @Query(() => ForgeChoices)
  forgeChoices(@Ctx() ctx: Context): Promise<ForgeChoices> {
    return listCopilotChoices(ctx);
  }

  @Mutation(() => SentInForge, {
    description:
      'A message in a conversation with Forge. `name` is `forge`, or the agent or workflow to talk to',
  })
  sendInForge(@Ctx() ctx: Context, @Args() args: SendInForgeArgs): Promise<SentInForge> {
    return sendInThread(ctx, args);
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: 'Of a `change`. While it is pending, against what is saved now',
  })
  review(@Ctx() ctx: Context, @Parent() approval: Approval): Promise<Review | undefined> {
    return readReview(ctx, approval);
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: 'What came of a `change` that was allowed, as it stands now',
  })
  card(@Ctx() ctx: Context, @Parent() { outcome }: Approval): Promise<Card> | null {
    return outcome && readCard(ctx, outcome);
  }
}
