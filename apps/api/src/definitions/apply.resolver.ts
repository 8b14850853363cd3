import { type DefinitionKind, LIMITS } from '@forge/domain';
import {
  applyDefinitions,
  CLASH_CHOICES,
  type ClashChoice,
  type Context,
  installExample,
  listExamples,
  PLAN_ACTIONS,
  type PlanAction,
  planDefinitions,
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
import { ArrayMaxSize, IsOptional } from 'class-validator';
import { Ctx } from '../graphql/request';
import { enumType } from '../graphql/scalars';
import { DefinitionKindEnum, Requirement } from './types';

const PlanActionEnum = enumType('PlanAction', PLAN_ACTIONS);
const ClashChoiceEnum = enumType('ClashChoice', CLASH_CHOICES);
const SeverityEnum = enumType('Severity', ['error', 'warning']);

@ObjectType()
class PlanItem {
  @Field(() => DefinitionKindEnum) kind!: DefinitionKind;
  @Field(() => String) name!: string;
  @Field(() => ID, { nullable: true, description: 'Null for what does not exist yet' }) definitionId!:
    string | null;
  @Field(() => PlanActionEnum) action!: PlanAction;
  @Field(() => String, { description: 'A unified diff of the YAML' }) diff!: string;
  @Field(() => Boolean, { description: 'Its version after is a draft' }) draft!: boolean;
  @Field(() => Int, {
    description: 'The latest version before, or with `draft`, any open draft; 0 if there was none',
  })
  baseVersion!: number;
  @Field(() => Int, { description: 'The same, after' }) version!: number;
  @Field(() => Boolean) trusted!: boolean;
  @Field(() => Int, { nullable: true, description: 'The trusted version that runs get after' })
  trustedVersion!: number | null;
  @Field(() => String, {
    nullable: true,
    description: 'The address of a webhook that this created. It is shown only here',
  })
  url?: string;
}

@ObjectType()
export class Problem {
  @Field(() => SeverityEnum) severity!: 'error' | 'warning';
  @Field(() => String) file!: string;
  @Field(() => Int) line!: number;
  @Field(() => Int) column!: number;
  @Field(() => String) field!: string;
  @Field(() => String) message!: string;
}

@ObjectType()
class Plan {
  @Field(() => [PlanItem]) items!: PlanItem[];
  @Field(() => [Problem]) problems!: Problem[];
  @Field(() => [Requirement], { description: 'What must be connected before an import' })
  missing!: Requirement[];
  @Field(() => [Requirement], {
    description: 'What an import has under a name that is in use for something else',
  })
  clashes!: Requirement[];
  @Field(() => [String], { description: 'The email addresses that the files name, and that no member has' })
  strangers!: string[];
}

@ObjectType()
class Example {
  @Field(() => String) name!: string;
  @Field(() => String) title!: string;
  @Field(() => String, { nullable: true }) description!: string | null;
  @Field(() => String, { description: 'The name of the agent or workflow to run' }) runs!: string;
  @Field(() => Boolean) needsModel!: boolean;
  @Field(() => [String], { description: 'The features that it uses, in a word or two each' })
  shows!: string[];
  @Field(() => Boolean) installed!: boolean;
  @Field(() => String) yaml!: string;
}

@InputType()
export class FileInput {
  @Field(() => String, { description: 'Names the file in problems' }) path!: string;
  @Field(() => String, {
    description:
      'YAML or JSON, or for cases, CSV, JSON Lines or, with a path that ends in .xlsx, a workbook as base64',
  })
  text!: string;
}

@InputType()
class BaseVersionInput {
  @Field(() => DefinitionKindEnum) kind!: DefinitionKind;
  @Field(() => String) name!: string;
  @Field(() => Int, { description: '0 for something that must be new' }) version!: number;
  @Field(() => ID, {
    nullable: true,
    description: "The definition's. CONFLICT if another has taken its name",
  })
  id?: string | null;
}

@InputType({ description: 'Who takes the place of someone whom an import names' })
export class StandInInput {
  @Field(() => String, { description: 'An email address' }) from!: string;
  @Field(() => String, { description: "A member's email address or, for an approver, a role" }) to!: string;
}

@ArgsType()
class FilesArgs {
  @Field(() => [FileInput]) files!: FileInput[];
  @Field(() => [FileInput], {
    nullable: true,
    description: "The files that an API's `spec` names, each under its path beside the file that names it",
  })
  attached?: FileInput[] | null;
  @Field(() => Boolean, { nullable: true, description: 'Saves drafts, and changes nothing that is live' })
  draft?: boolean | null;
}

@ArgsType()
class ApplyArgs extends FilesArgs {
  @Field(() => [BaseVersionInput], {
    nullable: true,
    description: 'CONFLICT if one of these has changed since',
  })
  @IsOptional()
  @ArrayMaxSize(LIMITS.definitionsPerApply)
  baseVersions?: BaseVersionInput[] | null;
}

@ArgsType()
class PlanImportArgs extends FilesArgs {
  @Field(() => ClashChoiceEnum, { nullable: true }) onClash?: ClashChoice | null;
  @Field(() => [StandInInput], { nullable: true }) people?: StandInInput[] | null;
}

@ArgsType()
class ImportArgs extends ApplyArgs {
  @Field(() => ClashChoiceEnum, {
    nullable: true,
    description: 'Without it, importing over a clash is a CONFLICT',
  })
  onClash?: ClashChoice | null;
  @Field(() => [StandInInput], { nullable: true }) people?: StandInInput[] | null;
}

@Resolver()
export class ApplyResolver {
  @Query(() => Plan, { description: 'What applyDefinitions would do' })
  planDefinitions(@Ctx() ctx: Context, @Args() args: FilesArgs): Promise<Plan> {
    return planDefinitions(ctx, args, 'apply');
  }

  @Query(() => Plan, { description: 'What importDefinitions would do' })
  planImport(@Ctx() ctx: Context, @Args() args: PlanImportArgs): Promise<Plan> {
    return planDefinitions(ctx, args, 'import');
  }

  @Query(() => [Example])
  examples(@Ctx() ctx: Context): Promise<Example[]> {
    return listExamples(ctx);
  }

  @Mutation(() => Plan, { description: 'All or nothing' })
  applyDefinitions(@Ctx() ctx: Context, @Args() args: ApplyArgs): Promise<Plan> {
    return applyDefinitions(ctx, args, 'apply');
  }

  @Mutation(() => Plan, {
    description:
      "As applyDefinitions, but untrusted, and it never writes a model or a server. It takes Witsy's agents too",
  })
  importDefinitions(@Ctx() ctx: Context, @Args() args: ImportArgs): Promise<Plan> {
    return applyDefinitions(ctx, args, 'import');
  }

  @Mutation(() => Plan)
  installExample(@Ctx() ctx: Context, @Args('name') name: string): Promise<Plan> {
    return installExample(ctx, { name });
  }
}
