import { type Definition, isRunnable } from '@forge/domain';
import { findLastRuns, getModelSetup, type ModelFacts, type RunHead } from '@forge/services';
import { Int, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { ModelSpecType } from '../connections/models.resolver';
import { defineLoader } from '../graphql/loaders';
import { type ApiRequest, Request } from '../graphql/request';
import { RunType } from '../runs/types';
import { loadDocument } from './loaders';
import { DefinitionType } from './types';

const loadLastRun = defineLoader<RunHead>(
  async (ctx, ids) => new Map((await findLastRuns(ctx, ids)).map((run) => [run.definitionId, run])),
);

const loadModelFacts = defineLoader<ModelFacts>(
  async (ctx) => new Map((await getModelSetup(ctx)).models.map((model) => [model.name ?? '', model])),
);

function latestOf(
  request: ApiRequest,
  { id, latestVersion }: DefinitionType,
): Promise<Definition | undefined> {
  return loadDocument(request, `${id}@${latestVersion}`);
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
    const document = await latestOf(request, definition);
    return document !== undefined && isRunnable(document) && document.role === 'utility';
  }

  @ResolveField(() => Int)
  async stepCount(@Request() request: ApiRequest, @Parent() definition: DefinitionType): Promise<number> {
    const document = await latestOf(request, definition);
    return document && isRunnable(document) ? (document.steps?.length ?? 0) : 0;
  }

  @ResolveField(() => ModelSpecType, { nullable: true, description: 'Of a model' })
  async modelSpec(
    @Request() request: ApiRequest,
    @Parent() definition: DefinitionType,
  ): Promise<ModelFacts | null> {
    return definition.kind === 'model' ? ((await loadModelFacts(request, definition.name)) ?? null) : null;
  }
}
