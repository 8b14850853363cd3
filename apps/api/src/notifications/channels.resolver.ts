import { type Context, listSends, SEND_STATUSES, type SendStatus, testChannel } from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Int,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { loadUser, UserType } from '../access/people';
import { type Connection, connectionType, PageArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { enumType } from '../graphql/scalars';
import { NoticeFields } from './notifications.resolver';

const SendStatusEnum = enumType('SendStatus', SEND_STATUSES);

@ObjectType('Send', { description: "A notification on its way to a channel or a person's mailbox" })
class SendType extends NoticeFields {
  @Field(() => SendStatusEnum, { description: '`unknown` may have arrived, and is not sent again' })
  status!: SendStatus;
  @Field(() => Int) attempts!: number;
  @Field(() => String, { nullable: true, description: 'Of its latest attempt' }) error!: string | null;
  userId!: string | null;
}

const SendConnection = connectionType('Send', SendType);

@ArgsType()
class SendsArgs extends PageArgs {
  @Field(() => String, { nullable: true, description: 'Without it, the mail to people' }) channel?:
    string | null;
}

@Resolver(() => SendType)
export class ChannelsResolver {
  @Query(() => Boolean, { description: 'Whether the operator has set a mail server' })
  mailEnabled(@Ctx() ctx: Context): boolean {
    return ctx.settings.mail !== undefined;
  }

  @Query(() => SendConnection)
  async sends(@Ctx() ctx: Context, @Args() args: SendsArgs): Promise<Connection<SendType>> {
    return toConnection(await listSends(ctx, args));
  }

  @Mutation(() => Boolean, { description: 'Sends one message. `sends` tells how it went' })
  async testChannel(@Ctx() ctx: Context, @Args('name') name: string): Promise<boolean> {
    await testChannel(ctx, name);
    return true;
  }

  @ResolveField(() => UserType, { nullable: true })
  person(
    @Request() request: ApiRequest,
    @Parent() { userId }: SendType,
  ): Promise<UserType | undefined> | null {
    return userId === null ? null : loadUser(request, userId);
  }
}
