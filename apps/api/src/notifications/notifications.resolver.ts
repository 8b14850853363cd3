import { LIMITS } from '@forge/domain';
import {
  type Context,
  countUnread,
  followNotifications,
  listNotifications,
  markRead,
  NOTICE_EVENTS,
  type NoticeEvent,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  ID,
  Int,
  Mutation,
  ObjectType,
  Query,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional } from 'class-validator';
import { type Connection, connectionType, PageArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { enumType } from '../graphql/scalars';

const NoticeEventEnum = enumType('NoticeEvent', NOTICE_EVENTS);

@ObjectType({ isAbstract: true })
export class NoticeFields {
  @Field(() => ID) id!: string;
  @Field(() => NoticeEventEnum) event!: NoticeEvent;
  @Field(() => String) title!: string;
  @Field(() => String, { description: 'Plain text' }) text!: string;
  @Field(() => String, { description: 'The page of the console that it is about' }) path!: string;
  @Field(() => Date) createdAt!: Date;
}

@ObjectType('Notification')
class NotificationType extends NoticeFields {
  @Field(() => Date, { nullable: true }) readAt!: Date | null;
}

const NotificationConnection = connectionType('Notification', NotificationType);

@ObjectType()
class NotificationsChange {
  @Field(() => String) revision!: string;
  @Field(() => Int) unread!: number;
}

@ArgsType()
class NotificationsArgs extends PageArgs {
  @Field(() => Boolean, { nullable: true }) unread?: boolean | null;
}

@ArgsType()
class MarkArgs {
  @Field(() => [ID], { nullable: true, description: 'Default: all' })
  @IsOptional()
  @ArrayMaxSize(LIMITS.pageSize)
  ids?: string[] | null;
}

@Resolver()
export class NotificationsResolver {
  @Query(() => NotificationConnection, { description: 'Your own' })
  async notifications(
    @Ctx() ctx: Context,
    @Args() args: NotificationsArgs,
  ): Promise<Connection<NotificationType>> {
    return toConnection(await listNotifications(ctx, args));
  }

  @Query(() => Int)
  unreadNotifications(@Ctx() ctx: Context): Promise<number> {
    return countUnread(ctx);
  }

  @Mutation(() => Int, { description: 'Returns how many are still unread' })
  markNotificationsRead(@Ctx() ctx: Context, @Args() { ids }: MarkArgs): Promise<number> {
    return markRead(ctx, ids);
  }

  @Subscription(() => NotificationsChange, { ...asSent, description: 'Sends at once, and when yours change' })
  notificationsChanged(@Request() request: ApiRequest): AsyncGenerator<NotificationsChange> {
    return followNotifications(request);
  }
}
