import { toYaml } from '@forge/domain';
import { type Context, findPrevious, getVersion, listVersions } from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Int,
  IntersectionType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { loadUser, UserType } from '../access/people';
import { type Connection, connectionType, PageArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { NameArgs, VersionType } from './types';

const VersionConnection = connectionType('DefinitionVersion', VersionType);

@ArgsType()
class VersionsArgs extends IntersectionType(NameArgs, PageArgs) {}

@ArgsType()
class VersionArgs extends NameArgs {
  @Field(() => Int) version!: number;
}

@Resolver(() => VersionType)
export class VersionsResolver {
  @Query(() => VersionConnection)
  async definitionVersions(
    @Ctx() ctx: Context,
    @Args() args: VersionsArgs,
  ): Promise<Connection<VersionType>> {
    return toConnection(await listVersions(ctx, args));
  }

  @Query(() => VersionType)
  definitionVersion(@Ctx() ctx: Context, @Args() args: VersionArgs): Promise<VersionType> {
    return getVersion(ctx, args);
  }

  @ResolveField(() => UserType)
  author(@Request() request: ApiRequest, @Parent() version: VersionType): Promise<UserType | undefined> {
    return loadUser(request, version.authorId);
  }

  @ResolveField(() => Int, { nullable: true, description: 'The newest published version before it' })
  previous(@Ctx() ctx: Context, @Parent() version: VersionType): Promise<number | null> {
    return findPrevious(ctx, version);
  }

  @ResolveField(() => String)
  yaml(@Parent() version: VersionType): string {
    return toYaml([version.document]);
  }
}
