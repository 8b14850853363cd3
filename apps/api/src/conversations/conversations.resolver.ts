import type { JsonObject } from '@forge/domain';
import { type Context, getConversation, listConversations, sendMessage } from '@forge/services';
import { Args, ArgsType, Field, ID, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsObject, IsOptional, MaxLength } from 'class-validator';
import { type Connection, connectionType, PageArgs, toConnection } from '../graphql/connection';
import { Ctx } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { IdArgs, RunType } from '../runs/types';

@ObjectType('Conversation', { description: 'Its messages are `runs(conversationId:)`' })
class ConversationType {
  @Field(() => ID) id!: string;
  @Field(() => ID) definitionId!: string;
  @Field(() => String, { description: 'The start of its first message' }) title!: string;
  @Field(() => Date) createdAt!: Date;
}

const ConversationConnection = connectionType('Conversation', ConversationType);

@ArgsType()
class ConversationsArgs extends PageArgs {
  @Field(() => String, { nullable: true, description: "An agent's or workflow's name" }) of?: string | null;
}

@ArgsType()
class SendMessageArgs {
  @Field(() => String) @MaxLength(200) name!: string;
  @Field(() => String) message!: string;
  @Field(() => ID, { nullable: true, description: 'Without it, the message starts a conversation' })
  conversationId?: string | null;
  @Field(() => JsonScalar, { nullable: true, description: 'They hold until a later message changes them' })
  @IsOptional()
  @IsObject()
  vars?: JsonObject | null;
  @Field(() => String, { nullable: true, description: 'A repeat returns the first run' })
  idempotencyKey?: string | null;
}

@Resolver()
export class ConversationsResolver {
  @Query(() => ConversationConnection, { description: 'Your own, newest first' })
  async conversations(
    @Ctx() ctx: Context,
    @Args() args: ConversationsArgs,
  ): Promise<Connection<ConversationType>> {
    return toConnection(await listConversations(ctx, args));
  }

  @Query(() => ConversationType)
  conversation(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<ConversationType> {
    return getConversation(ctx, id);
  }

  @Mutation(() => RunType, { description: 'The run is the reply. Cancel it to stop the reply' })
  sendMessage(@Ctx() ctx: Context, @Args() args: SendMessageArgs): Promise<RunType> {
    return sendMessage(ctx, args);
  }
}
