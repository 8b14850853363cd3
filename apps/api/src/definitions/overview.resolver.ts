import { type Definition, type DefinitionKind, flatSteps, isRunnable } from '@forge/domain';
import {
  findLastRuns,
  findUntrustedParts,
  type InUse,
  getModelSetup,
  type ModelFacts,
  type RunHead,
} from '@forge/services';
import { Field, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { ModelSpecType } from '../connections/models.resolver';
import { defineLoader } from '../graphql/loaders';
import { type ApiRequest, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { RunType } from '../runs/types';
import { loadDocument, loadLatest } from './loaders';
import { DefinitionKindEnum, DefinitionType } from './types';

const loadLastRun = defineLoader<RunHead>(
  async (ctx, ids) => new Map((await findLastRuns(ctx, ids)).map((run) => [run.definitionId, run])),
);

const loadModelFacts = defineLoader<ModelFacts>(
  async (ctx) => new Map((await getModelSetup(ctx)).models.map((model) => [model.name ?? '', model])),
);

const loadUntrustedParts = defineLoader<InUse[]>(findUntrustedParts);

@ObjectType()
class UntrustedPart {
  @Field(() => DefinitionKindEnum) kind!: DefinitionKind;
  @Field(() => String) name!: string;
}

/** What a list shows of a definition without fetching its document. */
@Resolver(() => DefinitionType)
export class OverviewResolver {
  @ResolveField(() => RunType, { nullable: true, description: 'The newest that you can see' })
  lastRun(@Request() request: ApiRequest, @Parent() { id }: DefinitionType): Promise<RunType | undefined> {
    return loadLastRun(request, id);
  }

  @ResolveField(() => Boolean, { description: 'Only other agents and workflows start it' })
  async utility(@Request() request: ApiRequest, @Parent() definition: DefinitionType): Promise<boolean> {
    const document = await (this.trustedDocument(request, definition) ?? loadLatest(request, definition));
    return document !== undefined && isRunnable(document) && document.role === 'utility';
  }

  @ResolveField(() => JsonScalar, { nullable: true, description: 'That of `trustedVersion`' })
  trustedDocument(
    @Request() request: ApiRequest,
    @Parent() { id, trustedVersion }: DefinitionType,
  ): Promise<Definition | undefined> | null {
    return trustedVersion === null ? null : loadDocument(request, `${id}@${trustedVersion}`);
  }

  @ResolveField(() => [UntrustedPart], {
    description: "The skills and steps' agents with no trusted version, which leave its steps untrusted",
  })
  async untrustedParts(
    @Request() request: ApiRequest,
    @Parent() { id }: DefinitionType,
  ): Promise<UntrustedPart[]> {
    return (await loadUntrustedParts(request, id)) ?? [];
  }

  @ResolveField(() => Int)
  async stepCount(@Request() request: ApiRequest, @Parent() definition: DefinitionType): Promise<number> {
    const document = await loadLatest(request, definition);
    return document && isRunnable(document) ? flatSteps(document).length : 0;
  }

  @ResolveField(() => ModelSpecType, { nullable: true, description: 'Of a model' })
  async modelSpec(
    @Request() request: ApiRequest,
    @Parent() definition: DefinitionType,
  ): Promise<ModelFacts | null> {
    return definition.kind === 'model' ? ((await loadModelFacts(request, definition.name)) ?? null) : null;
  }
}
