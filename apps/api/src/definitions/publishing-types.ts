import { type DefinitionKind, LIMITS } from '@forge/domain';
import { DRAFT_SIDES, type DraftSide } from '@forge/services';
import { ArgsType, Field, ID, InputType, Int, ObjectType } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, MaxLength } from 'class-validator';
import { enumType } from '../graphql/scalars';
import { Problem } from './apply.resolver';
import { DefinitionKindEnum, DefinitionType, NameArgs, VersionType } from './types';

const DraftSideEnum = enumType('DraftSide', DRAFT_SIDES);

@ObjectType('ReviewedVersion', {
  description: 'A draft, or a latest version, as whoever publishes it sees it',
})
export class ReviewedType {
  @Field(() => DefinitionType) definition!: DefinitionType;
  @Field(() => VersionType) version!: VersionType;
  @Field(() => Int, {
    nullable: true,
    description: 'The live version that `diff` starts from. Without one, it is the whole',
  })
  against!: number | null;
  @Field(() => String, { description: 'A unified diff of the YAML' }) diff!: string;
  @Field(() => Boolean, {
    description: 'It lacks what was published after it was begun. updateDraft mends that',
  })
  outdated!: boolean;
  @Field(() => String, { nullable: true, description: 'Why it cannot be published' }) obstacle!:
    string | null;
}

@ObjectType()
class ReviewItem extends ReviewedType {
  @Field(() => Boolean, { description: 'It was asked for, or is used and is only a draft' }) needed!: boolean;
  @Field(() => Boolean, { description: 'It is needed or chosen' }) included!: boolean;
}

@ObjectType('PublishReview')
export class PublishReviewType {
  @Field(() => [ReviewItem], { description: 'What was asked for, then the other drafts that it uses' })
  items!: ReviewItem[];
  @Field(() => [Problem], { description: 'Of publishing those that are included' }) problems!: Problem[];
  @Field(() => Boolean, { description: 'You cannot publish them yourself, and can requestPublishing' })
  needsAdmin!: boolean;
}

@ObjectType('Published')
export class PublishedType {
  @Field(() => [DefinitionType]) items!: DefinitionType[];
  @Field(() => [Problem], { description: 'Warnings' }) problems!: Problem[];
}

@ObjectType()
export class RolledBack extends PublishedType {
  @Field(() => Int, { description: 'The version of which the new one is a copy' }) restored!: number;
}

@ObjectType('RollBackPlan')
export class RollBackPlanType {
  @Field(() => Int) from!: number;
  @Field(() => VersionType) to!: VersionType;
  @Field(() => String) diff!: string;
}

@ObjectType({ description: 'A request that waits for an admin' })
export class RequestReceipt {
  @Field(() => ID, { description: 'The run that holds its approval. Cancelling it withdraws the request' })
  runId!: string;
}

@ObjectType('PublishRequest')
export class PublishRequestType extends RequestReceipt {
  @Field(() => Int, { description: 'Of this definition' }) version!: number;
  @Field(() => Date) createdAt!: Date;
  requesterId!: string;
}

@InputType()
class VersionInput {
  @Field(() => DefinitionKindEnum, { nullable: true, description: 'Default: an agent or a workflow' })
  kind?: DefinitionKind | null;
  @Field(() => String) name!: string;
  @Field(() => Int, { description: 'The one that you reviewed' }) version!: number;
}

@ArgsType()
class ItemsArgs {
  @Field(() => [VersionInput]) @ArrayMaxSize(LIMITS.definitionsPerApply) items!: VersionInput[];
}

@ArgsType()
export class PublishArgs extends ItemsArgs {
  @Field(() => Boolean, { nullable: true, description: 'Default: true for an admin' }) trust?: boolean | null;
}

@ArgsType()
export class RequestArgs extends ItemsArgs {
  @Field(() => String, { nullable: true }) @IsOptional() @MaxLength(LIMITS.publishNoteChars) note?:
    string | null;
}

@ArgsType()
export class ReviewArgs extends NameArgs {
  @Field(() => Int, { nullable: true, description: 'Default: its draft, or else its latest' }) version?:
    number | null;
  @Field(() => [ID], { nullable: true, description: 'The ids of the other drafts to include. Default: all' })
  @IsOptional()
  @ArrayMaxSize(LIMITS.definitionsPerApply)
  chosen?: string[] | null;
}

@ArgsType()
export class DraftArgs extends NameArgs {
  @Field(() => Int, { nullable: true, description: 'CONFLICT unless this is still the draft' }) version?:
    number | null;
}

@InputType()
class ClashChoiceInput {
  @Field(() => String, { description: "From the `clashes` in a CONFLICT's details" }) key!: string;
  @Field(() => DraftSideEnum) keep!: DraftSide;
}

@ArgsType()
export class UpdateDraftArgs extends DraftArgs {
  @Field(() => [ClashChoiceInput], { nullable: true }) choices?: ClashChoiceInput[] | null;
  @Field(() => DraftSideEnum, { nullable: true, description: 'For every clash that has no choice' })
  keep?: DraftSide | null;
}

@ArgsType()
export class RollBackArgs extends NameArgs {
  @Field(() => Int, { nullable: true, description: 'Default: the one that was live before the latest' }) to?:
    number | null;
  @Field(() => Int, { nullable: true, description: 'CONFLICT unless this is still the latest' }) from?:
    number | null;
}
