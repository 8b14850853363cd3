import { type Definition, DEFINITION_KINDS, type DefinitionKind } from '@forge/domain';
import type { Visibility } from '@forge/services';
import { ArgsType, Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { MaxLength } from 'class-validator';
import { enumType, JsonScalar } from '../graphql/scalars';

export const DefinitionKindEnum = enumType('DefinitionKind', DEFINITION_KINDS);
const VisibilityEnum = enumType<Visibility>('Visibility', ['workspace', 'private']);

@ObjectType('Definition')
export class DefinitionType {
  @Field(() => ID) id!: string;
  @Field(() => DefinitionKindEnum) kind!: DefinitionKind;
  @Field(() => String) name!: string;
  @Field(() => String, { nullable: true }) title!: string | null;
  @Field(() => String, { nullable: true }) description!: string | null;
  @Field(() => Int, {
    nullable: true,
    description: 'The newest trusted version, which runs get unless they ask for another',
  })
  trustedVersion!: number | null;
  @Field(() => VisibilityEnum) visibility!: Visibility;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date) updatedAt!: Date;
  latestVersion!: number;
  draftVersion!: number | null;
  authorId!: string;
}

@ObjectType('DefinitionVersion')
export class VersionType {
  @Field(() => ID) id!: string;
  @Field(() => Int) version!: number;
  @Field(() => Boolean) trusted!: boolean;
  @Field(() => Boolean, { description: 'It has never been published. Only builders see these' })
  draft!: boolean;
  @Field(() => Int, {
    nullable: true,
    description: 'Of a draft: the latest version whose changes it has, until it is discarded',
  })
  baseVersion!: number | null;
  @Field(() => Int, { nullable: true, description: 'Of a roll-back: the version of which it is a copy' })
  restores!: number | null;
  @Field(() => JsonScalar) document!: Definition;
  @Field(() => Date) createdAt!: Date;
  definitionId!: string;
  authorId!: string;
}

@ObjectType({ description: 'A definition or a secret that others refer to' })
export class Requirement {
  @Field(() => String, {
    description: 'model, mcpServer, runtime, secret, or runnable for an agent or a workflow',
  })
  kind!: string;
  @Field(() => String) name!: string;
}

@ArgsType()
export class NameArgs {
  @Field(() => DefinitionKindEnum, { nullable: true, description: 'Default: an agent or a workflow' })
  kind?: DefinitionKind | null;
  @Field(() => String) @MaxLength(200) name!: string;
}
