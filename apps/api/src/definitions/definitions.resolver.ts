import { type Definition, type DefinitionKind, toYaml } from '@forge/domain';
import {
  type Context,
  deleteDefinition,
  exportDefinition,
  getDefinition,
  listDefinitions,
  liveVersionOf,
  revokeTrust,
  trustDefinition,
} from '@forge/services';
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
import { type Connection, connectionType, SearchArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { loadLatest, loadVersion } from './loaders';
import { DefinitionKindEnum, DefinitionType, NameArgs, Requirement, VersionType } from './types';

const DefinitionConnection = connectionType('Definition', DefinitionType);

const WITH_DRAFTS = {
  nullable: true,
  description:
    'For a builder, takes in what is only a draft. Its `version` is 0, and its `document` is that draft',
};

@ObjectType()
class DefinitionExport {
  @Field(() => String) yaml!: string;
  @Field(() => [JsonScalar]) definitions!: Definition[];
  @Field(() => [Requirement], { description: 'What they refer to that the export does not hold' })
  requires!: Requirement[];
}

@ArgsType()
class DefinitionsArgs extends SearchArgs {
  @Field(() => [DefinitionKindEnum], { nullable: true }) kinds?: DefinitionKind[] | null;

  @Field(() => String, { nullable: true, description: 'Only what puts this agent or workflow to use' })
  target?: string | null;

  @Field(() => Boolean, WITH_DRAFTS) drafts?: boolean | null;

  @Field(() => Boolean, { nullable: true, description: 'Only what has a draft' }) hasDraft?: boolean | null;
}

@ArgsType()
class DefinitionArgs extends NameArgs {
  @Field(() => Boolean, WITH_DRAFTS) drafts?: boolean | null;
}

@ArgsType()
class TrustArgs extends NameArgs {
  @Field(() => Int, { nullable: true, description: 'The one that you reviewed. Default: the latest' })
  version?: number | null;

  @Field(() => String, {
    nullable: true,
    description: "A plugin's. CONFLICT if it or a member has changed since",
  })
  revision?: string | null;
}

@Resolver(() => DefinitionType)
export class DefinitionsResolver {
  @Query(() => DefinitionConnection)
  async definitions(@Ctx() ctx: Context, @Args() args: DefinitionsArgs): Promise<Connection<DefinitionType>> {
    return toConnection(await listDefinitions(ctx, args));
  }

  @Query(() => DefinitionType)
  definition(@Ctx() ctx: Context, @Args() args: DefinitionArgs): Promise<DefinitionType> {
    return getDefinition(ctx, args);
  }

  @Query(() => DefinitionExport, { description: 'With all that it refers to, and no secrets' })
  exportDefinition(@Ctx() ctx: Context, @Args() args: NameArgs): Promise<DefinitionExport> {
    return exportDefinition(ctx, args);
  }

  @Mutation(() => DefinitionType)
  trustDefinition(@Ctx() ctx: Context, @Args() args: TrustArgs): Promise<DefinitionType> {
    return trustDefinition(ctx, args);
  }

  @Mutation(() => DefinitionType, { description: 'Takes the trust mark off every version' })
  revokeTrust(@Ctx() ctx: Context, @Args() args: NameArgs): Promise<DefinitionType> {
    return revokeTrust(ctx, args);
  }

  @Mutation(() => Boolean)
  async deleteDefinition(@Ctx() ctx: Context, @Args() args: NameArgs): Promise<boolean> {
    await deleteDefinition(ctx, args);
    return true;
  }

  @ResolveField(() => Int, { description: 'The latest that is published' })
  version(@Parent() definition: DefinitionType): number {
    return definition.latestVersion;
  }

  @ResolveField(() => Int, { description: 'The one that runs get: the last trusted one, or else the latest' })
  liveVersion(@Parent() definition: DefinitionType): number {
    return liveVersionOf(definition);
  }

  @ResolveField(() => VersionType, {
    nullable: true,
    description: 'The one that is open. Only builders see it',
  })
  draft(
    @Request() request: ApiRequest,
    @Parent() { id, draftVersion }: DefinitionType,
  ): Promise<VersionType | undefined> | null {
    return draftVersion === null ? null : loadVersion(request, `${id}@${draftVersion}`);
  }

  @ResolveField(() => Boolean, { description: 'Whether the latest version is' })
  trusted(@Parent() definition: DefinitionType): boolean {
    return definition.trustedVersion === definition.latestVersion;
  }

  @ResolveField(() => UserType)
  author(
    @Request() request: ApiRequest,
    @Parent() definition: DefinitionType,
  ): Promise<UserType | undefined> {
    return loadUser(request, definition.authorId);
  }

  @ResolveField(() => JsonScalar, { description: "Only admins get an MCP server's connection details" })
  document(
    @Request() request: ApiRequest,
    @Parent() definition: DefinitionType,
  ): Promise<Definition | undefined> {
    return loadLatest(request, definition);
  }

  @ResolveField(() => String)
  async yaml(@Request() request: ApiRequest, @Parent() definition: DefinitionType): Promise<string> {
    const document = await this.document(request, definition);
    return toYaml(document ? [document] : []);
  }
}
