import {
  type Context,
  type Embed,
  findEmbed,
  getEmbedUsage,
  listEmbedConversations,
  problemOfEmbed,
  regenerateEmbedKey,
  revokeEmbed,
  snippetOf,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Float,
  ID,
  Int,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { UserType } from '../access/people';
import { DefinitionType } from '../definitions/types';
import { type Connection, connectionType, PageArgs, toConnection } from '../graphql/connection';
import { Ctx } from '../graphql/request';

@ObjectType('Embed')
class EmbedType {
  @Field(() => String, { description: 'It is public' }) key!: string;
  @Field(() => Date, { nullable: true }) revokedAt!: Date | null;
  @Field(() => UserType, { description: 'Whoever last saved it. It runs as them, at member level' })
  owner!: UserType;
}

@ObjectType()
class EmbedDay {
  @Field(() => String, { description: 'In UTC, as YYYY-MM-DD' }) day!: string;
  @Field(() => Int) messages!: number;
  @Field(() => Float, { nullable: true, description: 'Null when unknown' }) costUsd!: number | null;
}

@ObjectType({ description: "A visitor's. Its messages are `runs(conversationId:)`" })
class EmbedConversation {
  @Field(() => ID) id!: string;
  @Field(() => String) title!: string;
  @Field(() => Date) createdAt!: Date;
}

const EmbedConversationConnection = connectionType('EmbedConversation', EmbedConversation);

@ArgsType()
class ConversationsArgs extends PageArgs {
  @Field(() => String) name!: string;
}

@Resolver(() => DefinitionType)
export class EmbedsResolver {
  @Query(() => [EmbedDay], { description: 'Today, and then those of the last 30 days that had a message' })
  embedUsage(@Ctx() ctx: Context, @Args('name') name: string): Promise<EmbedDay[]> {
    return getEmbedUsage(ctx, name);
  }

  @Query(() => EmbedConversationConnection, { description: 'Newest first' })
  async embedConversations(
    @Ctx() ctx: Context,
    @Args() args: ConversationsArgs,
  ): Promise<Connection<EmbedConversation>> {
    return toConnection(await listEmbedConversations(ctx, args));
  }

  @Mutation(() => DefinitionType, { description: 'The snippet with the old key stops working at once' })
  regenerateEmbedKey(@Ctx() ctx: Context, @Args('name') name: string): Promise<DefinitionType> {
    return regenerateEmbedKey(ctx, name);
  }

  @Mutation(() => DefinitionType, { description: 'Final. Revoking again changes nothing' })
  revokeEmbed(@Ctx() ctx: Context, @Args('name') name: string): Promise<DefinitionType> {
    return revokeEmbed(ctx, name);
  }

  @ResolveField(() => EmbedType, { nullable: true, description: 'Of an embed' })
  embed(@Ctx() ctx: Context, @Parent() { id, kind }: DefinitionType): Promise<EmbedType | undefined> | null {
    return kind === 'embed' ? findEmbed(ctx, id) : null;
  }
}

@Resolver(() => EmbedType)
export class EmbedFieldsResolver {
  @ResolveField(() => String, { description: 'To paste into a page' })
  snippet(@Ctx() ctx: Context, @Parent() embed: Embed): string {
    return snippetOf(ctx.settings, embed);
  }

  @ResolveField(() => String, { nullable: true, description: 'Why it turns every visitor away' })
  problem(@Ctx() ctx: Context, @Parent() embed: Embed): Promise<string | null> {
    return problemOfEmbed(ctx, embed);
  }
}
