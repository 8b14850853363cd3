import type { DefinitionKind } from '@forge/domain';
import {
  BUNDLE_ACTIONS,
  type BundleAction,
  type Context,
  deletePlugin,
  describePlugins,
  exportBundle,
  importBundle,
  planBundle,
  type StoredDefinition,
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
import { Problem, StandInInput } from '../definitions/apply.resolver';
import { DefinitionKindEnum, DefinitionType, NameArgs } from '../definitions/types';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { enumType } from '../graphql/scalars';

const ActionEnum = enumType('BundleAction', BUNDLE_ACTIONS);

const loadPlugin = defineBatch(describePlugins);

@ObjectType()
class PluginFacts {
  @Field(() => [DefinitionType], { description: 'Those that you can see' }) members!: DefinitionType[];
  @Field(() => Boolean, { description: 'The latest versions of the plugin and of those members all are' })
  trusted!: boolean;
  @Field(() => String, { description: 'For trustDefinition' }) revision!: string;
}

@ObjectType()
class BundleMember {
  @Field(() => DefinitionKindEnum) kind!: DefinitionKind;
  @Field(() => String) name!: string;
  @Field(() => ActionEnum) action!: BundleAction;
  @Field(() => Boolean, { description: 'It would overwrite something outside the plugin' }) clashes!: boolean;
}

@ObjectType()
class BundleFile {
  @Field(() => String) path!: string;
  @Field(() => ActionEnum) action!: BundleAction;
  @Field(() => String, { description: 'A unified diff against the plugin as it is now' }) diff!: string;
}

@ObjectType()
class LeftOut {
  @Field(() => String) path!: string;
  @Field(() => String) reason!: string;
}

@ObjectType()
class BundlePlan {
  @Field(() => String, { nullable: true, description: 'Null for skills that stand alone' }) plugin!:
    string | null;
  @Field(() => [BundleMember]) members!: BundleMember[];
  @Field(() => [BundleFile]) files!: BundleFile[];
  @Field(() => [LeftOut]) leftOut!: LeftOut[];
  @Field(() => [Problem]) problems!: Problem[];
  @Field(() => [String], { description: 'The email addresses that its files name, and that no member has' })
  strangers!: string[];
  @Field(() => String, { nullable: true, description: 'Why you cannot import it, whatever its files say' })
  refusal!: string | null;
  @Field(() => String, { description: 'Of the bundle and of all that it covers, for importBundle' })
  revision!: string;
}

@ObjectType()
class BundleExport {
  @Field(() => String) fileName!: string;
  @Field(() => String, { description: 'As base64' }) zip!: string;
}

@InputType()
class BundleFileInput {
  @Field(() => String, { description: 'Within the folder, with forward slashes' }) path!: string;
  @Field(() => String, { description: 'As base64' }) content!: string;
}

@InputType({
  description: "A plugin or skills, in Forge's layout or Claude Code's: a zip, or a folder's files",
})
class BundleInput {
  @Field(() => String, { description: 'Of the archive or the folder' }) name!: string;
  @Field(() => String, { nullable: true, description: 'As base64' }) zip?: string | null;
  @Field(() => [BundleFileInput], { nullable: true }) files?: BundleFileInput[] | null;
}

@ArgsType()
class BundleArgs {
  @Field(() => BundleInput) bundle!: BundleInput;
  @Field(() => [StandInInput], { nullable: true }) people?: StandInInput[] | null;
}

@ArgsType()
class ImportBundleArgs extends BundleArgs {
  @Field(() => String, { description: "The plan's. CONFLICT if anything that it covers has changed since" })
  revision!: string;
  @Field(() => Boolean, { nullable: true, description: 'Needed where the plan has a clash' }) overwrite?:
    boolean | null;
}

@Resolver(() => DefinitionType)
export class PluginsResolver {
  @Query(() => BundlePlan, { description: 'What importBundle would do' })
  planBundle(@Ctx() ctx: Context, @Args() args: BundleArgs): Promise<BundlePlan> {
    return planBundle(ctx, args);
  }

  @Query(() => BundleExport, { description: 'Of a plugin or a skill' })
  exportBundle(@Ctx() ctx: Context, @Args() args: NameArgs): Promise<BundleExport> {
    return exportBundle(ctx, args);
  }

  @Mutation(() => BundlePlan, { description: 'Whole or not at all, and untrusted' })
  importBundle(@Ctx() ctx: Context, @Args() args: ImportBundleArgs): Promise<BundlePlan> {
    return importBundle(ctx, args);
  }

  @Mutation(() => Boolean, { description: 'With its members' })
  async deletePlugin(@Ctx() ctx: Context, @Args('name') name: string): Promise<boolean> {
    await deletePlugin(ctx, name);
    return true;
  }

  @ResolveField(() => PluginFacts, { nullable: true, description: 'Of a plugin' })
  plugin(
    @Request() request: ApiRequest,
    @Parent() definition: StoredDefinition,
  ): Promise<PluginFacts> | null {
    return definition.kind === 'plugin' ? loadPlugin(request, definition) : null;
  }
}
