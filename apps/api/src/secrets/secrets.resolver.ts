import { LIMITS } from '@forge/domain';
import { type Context, deleteSecret, listSecrets, setSecret } from '@forge/services';
import {
  Args,
  Field,
  ID,
  InputType,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, MaxLength } from 'class-validator';
import { loadUser, UserType } from '../access/people';
import { type Connection, connectionType, SearchArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, Ctx, Request } from '../graphql/request';

@ObjectType('Secret', { description: 'Its value can be set, and never read' })
class SecretType {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => [String], { description: 'If there are any, it is sent to no others' }) hosts!: string[];
  @Field(() => Boolean) allowUntrusted!: boolean;
  @Field(() => Date) updatedAt!: Date;
  updatedById!: string;
}

const SecretConnection = connectionType('Secret', SecretType);

@InputType({ description: 'What is left out stays as it is' })
class SetSecretInput {
  @Field(() => String) @MaxLength(64) name!: string;
  @Field(() => String, { nullable: true }) value?: string | null;
  @Field(() => [String], { nullable: true }) @IsOptional() @ArrayMaxSize(LIMITS.hostsPerSecret) hosts?:
    string[] | null;
  @Field(() => Boolean, { nullable: true }) allowUntrusted?: boolean | null;
}

@Resolver(() => SecretType)
export class SecretsResolver {
  @Query(() => SecretConnection)
  async secrets(@Ctx() ctx: Context, @Args() args: SearchArgs): Promise<Connection<SecretType>> {
    return toConnection(await listSecrets(ctx, args));
  }

  @Mutation(() => SecretType)
  setSecret(@Ctx() ctx: Context, @Args('input') input: SetSecretInput): Promise<SecretType> {
    return setSecret(ctx, input);
  }

  @Mutation(() => Boolean)
  async deleteSecret(@Ctx() ctx: Context, @Args('name') name: string): Promise<boolean> {
    await deleteSecret(ctx, { name });
    return true;
  }

  @ResolveField(() => UserType)
  updatedBy(@Request() request: ApiRequest, @Parent() secret: SecretType): Promise<UserType | undefined> {
    return loadUser(request, secret.updatedById);
  }
}
