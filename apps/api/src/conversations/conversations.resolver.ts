import {
  type CopilotSettings,
  type JsonObject,
  LIMITS,
  PAGE_KINDS,
  type PageContext,
  type PageKind,
} from '@forge/domain';
import {
  type Context,
  getConversation,
  listConversations,
  readPageContext,
  sendMessage,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  ID,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Query,
  Resolver,
} from '@nestjs/graphql';
import { ArrayMaxSize, IsObject, IsOptional, MaxLength } from 'class-validator';
import { type Connection, connectionType, PageArgs, toConnection } from '../graphql/connection';
import { Ctx } from '../graphql/request';
import { enumType, JsonScalar } from '../graphql/scalars';
import { IdArgs, RunType } from '../runs/types';

@ObjectType('ForgeSettings')
class ForgeSettingsType implements CopilotSettings {
  @Field(() => String, { nullable: true, description: "Null for the workspace's default" }) model!:
    string | null;
  @Field(() => [String]) servers!: string[];
  @Field(() => [String]) collections!: string[];
}

@ObjectType('Conversation', { description: 'Its messages are `runs(conversationId:)`' })
class ConversationType {
  @Field(() => ID) id!: string;
  @Field(() => ID) definitionId!: string;
  @Field(() => String, { description: 'The start of its first message' }) title!: string;
  @Field(() => ForgeSettingsType, { nullable: true, description: 'Of a conversation with Forge' })
  settings!: CopilotSettings | null;
  @Field(() => Date) createdAt!: Date;
}

const ConversationConnection = connectionType('Conversation', ConversationType);

const PageKindEnum = enumType('PageKind', PAGE_KINDS);

@InputType()
class PageRef {
  @Field(() => PageKindEnum) kind!: PageKind;
  @Field(() => String, { description: "An issue's or a run's id, or an agent's or workflow's name" })
  id!: string;
}

@ObjectType('PageContext')
class PageContextType implements PageContext {
  @Field(() => PageKindEnum) kind!: PageKind;
  @Field(() => String) label!: string;
  @Field(() => String) text!: string;
}

@ArgsType()
class ConversationsArgs extends PageArgs {
  @Field(() => String, { nullable: true, description: "An agent's or workflow's name" }) of?: string | null;
}

@ArgsType()
export class SendMessageArgs {
  @Field(() => String) @MaxLength(200) name!: string;
  @Field(() => String) message!: string;
  @Field(() => Int, { nullable: true, description: 'Default: the last trusted one, else the latest' })
  version?: number | null;
  @Field(() => Boolean, {
    nullable: true,
    description: 'Takes its draft, and those of what it uses. For builders',
  })
  draft?: boolean | null;
  @Field(() => ID, { nullable: true, description: 'Without it, the message starts a conversation' })
  conversationId?: string | null;
  @Field(() => JsonScalar, { nullable: true, description: 'They hold until a later message changes them' })
  @IsOptional()
  @IsObject()
  vars?: JsonObject | null;
  @Field(() => String, { nullable: true, description: 'A repeat returns the first run' })
  idempotencyKey?: string | null;
  @Field(() => [ID], { nullable: true, description: 'Uploads to `POST /files`, to go with the message' })
  @IsOptional()
  @ArrayMaxSize(LIMITS.filesPerRun)
  fileIds?: string[] | null;
  @Field(() => PageRef, {
    nullable: true,
    description: 'A page to go with this message, read with your access',
  })
  context?: PageRef | null;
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

  @Query(() => PageContextType, { description: 'What an agent would be told of this page' })
  pageContext(@Ctx() ctx: Context, @Args('page') page: PageRef): Promise<PageContext> {
    return readPageContext(ctx, page);
  }

  @Mutation(() => RunType, { description: 'The run is the reply. Cancel it to stop the reply' })
  sendMessage(@Ctx() ctx: Context, @Args() args: SendMessageArgs): Promise<RunType> {
    return sendMessage(ctx, args);
  }
}
