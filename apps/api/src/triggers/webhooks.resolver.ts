import { ForgeError, isJsonObject, type Json, type SigningScheme } from '@forge/domain';
import {
  type Context,
  createWebhook,
  listDeliveries,
  rotateWebhook,
  setWebhookSigning,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  InputType,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { type Connection, connectionType, toConnection } from '../graphql/connection';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { loadRun } from '../runs/loaders';
import { RunType } from '../runs/types';
import { DeliveryType, HistoryArgs, SigningSchemeEnum, TriggerType } from './types';

const DeliveryConnection = connectionType('Delivery', DeliveryType);

@InputType()
class SigningInput {
  @Field(() => SigningSchemeEnum) scheme!: SigningScheme;
  @Field(() => String, { description: 'It can be set, and never read' }) secret!: string;
}

@ArgsType()
class CreateWebhookArgs {
  @Field(() => JsonScalar, { description: 'As in a file: name, target, message and so on' })
  definition!: Json;
  @Field(() => SigningInput, { nullable: true }) signing?: SigningInput | null;
}

@ArgsType()
class SigningArgs {
  @Field(() => String) name!: string;
  @Field(() => SigningInput, { nullable: true, description: 'Without it, deliveries need no signature' })
  signing?: SigningInput | null;
}

@ObjectType()
class AddressedWebhook {
  @Field(() => String, { description: 'Shown only here' }) url!: string;
  @Field(() => TriggerType) webhook!: TriggerType;
}

@Resolver(() => DeliveryType)
export class WebhooksResolver {
  @Query(() => Boolean, { description: 'False if the operator has turned them off' })
  webhooksEnabled(@Ctx() ctx: Context): boolean {
    return ctx.settings.webhooks.enabled;
  }

  @Query(() => DeliveryConnection, { description: "A webhook's log" })
  async deliveries(@Ctx() ctx: Context, @Args() args: HistoryArgs): Promise<Connection<DeliveryType>> {
    return toConnection(await listDeliveries(ctx, args));
  }

  @Mutation(() => AddressedWebhook)
  createWebhook(
    @Ctx() ctx: Context,
    @Args() { definition, signing }: CreateWebhookArgs,
  ): Promise<AddressedWebhook> {
    if (!isJsonObject(definition))
      throw new ForgeError('BAD_INPUT', 'The definition must be an object.', { field: 'definition' });
    return createWebhook(ctx, { definition, signing });
  }

  @Mutation(() => AddressedWebhook, { description: 'The old address stops at once' })
  rotateWebhook(@Ctx() ctx: Context, @Args('name') name: string): Promise<AddressedWebhook> {
    return rotateWebhook(ctx, name);
  }

  @Mutation(() => TriggerType)
  setWebhookSigning(@Ctx() ctx: Context, @Args() { name, signing }: SigningArgs): Promise<TriggerType> {
    return setWebhookSigning(ctx, name, signing ?? null);
  }

  @ResolveField(() => RunType, { nullable: true })
  run(
    @Request() request: ApiRequest,
    @Parent() { runId }: DeliveryType,
  ): Promise<RunType | undefined> | null {
    return runId === null ? null : loadRun(request, runId);
  }
}
