import { WHOLE_STEP } from '@forge/domain';
import { type Context, findCleanupIds, listParts, listStepVisits, type RunHead } from '@forge/services';
import { Args, Field, ID, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { type Connection, connectionType, PageArgs, toConnection } from '../graphql/connection';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { loadRun } from './loaders';
import { RunType, StepArgs } from './types';

const loadCleanupIds = defineBatch(findCleanupIds);
const loadStepVisits = defineBatch(listStepVisits);
const PartConnection = connectionType('Part', RunType);

@ObjectType({ description: 'The visit or item that a block or a branch is performed for' })
class PartPlace {
  @Field(() => ID, { description: 'The run that has that visit' }) runId!: string;
  @Field(() => Int) visit!: number;
  @Field(() => Int, { nullable: true }) item!: number | null;
  @Field(() => String) stepId!: string;
  @Field(() => String, { nullable: true }) branch?: string;
}

@ObjectType()
class VisitPlace {
  @Field(() => ID, { description: 'The run, or one of its blocks or branches' }) runId!: string;
  @Field(() => Int) number!: number;
}

@Resolver(() => RunType)
export class PartsResolver {
  @ResolveField(() => ID, {
    nullable: true,
    description: 'The run that started it, whichever of its blocks or branches did',
  })
  async parentId(
    @Request() request: ApiRequest,
    @Parent() { parentId, rootId }: RunHead,
  ): Promise<string | null> {
    if (parentId === null || parentId === rootId) return parentId;
    return (await loadRun(request, parentId))?.ownerId ?? parentId;
  }

  @ResolveField(() => PartPlace, { nullable: true, description: 'Of a block or a branch' })
  place(@Parent() { part, parentId }: RunHead): PartPlace | null {
    if (part?.kind !== 'inner' || !parentId) return null;
    return { ...part, runId: parentId, item: part.item === WHOLE_STEP ? null : part.item };
  }

  @ResolveField(() => PartConnection, { description: 'Its blocks and branches at any depth, oldest first' })
  async parts(
    @Ctx() ctx: Context,
    @Parent() run: RunHead,
    @Args() page: PageArgs,
  ): Promise<Connection<RunType>> {
    return toConnection(await listParts(ctx, run.id, page));
  }

  @ResolveField(() => [VisitPlace], {
    description: "One step's visits, wherever in the run's blocks and branches",
  })
  stepVisits(
    @Request() request: ApiRequest,
    @Parent() run: RunHead,
    @Args() { stepId }: StepArgs,
  ): Promise<VisitPlace[]> {
    return loadStepVisits(request, { runId: run.id }, stepId);
  }

  @ResolveField(() => [RunType], {
    description: 'The linked run that does its undos and its `finally`, once it has ended',
  })
  async cleanups(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<RunType[]> {
    const ids = run.endedAt && !run.part ? await loadCleanupIds(request, { runId: run.id }) : [];
    return (await Promise.all(ids.map((id) => loadRun(request, id)))).filter((each) => each !== undefined);
  }
}
