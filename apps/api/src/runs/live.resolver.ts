import { DISPATCH_PATHS, type DispatchPath, hasEnded } from '@forge/domain';
import {
  type Context,
  countLiveWorkers,
  findCurrentSteps,
  followProgress,
  type Party,
  type RunHead,
} from '@forge/services';
import { Int, Parent, Query, ResolveField, Resolver, Subscription } from '@nestjs/graphql';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { enumType } from '../graphql/scalars';
import { IssueType, loadIssue, loadParty, PartyType } from '../issues/types';
import { Change } from './events.resolver';
import { loadRun } from './loaders';
import { RunType } from './types';

const DispatchPathEnum = enumType('DispatchPath', DISPATCH_PATHS);
const loadCurrentStep = defineBatch(findCurrentSteps);

/** What Mission Control shows. */
@Resolver(() => RunType)
export class LiveResolver {
  @Query(() => Int, { description: 'With none, no run moves' })
  workersAlive(@Ctx() ctx: Context): Promise<number> {
    return countLiveWorkers(ctx);
  }

  @Subscription(() => Change, {
    ...asSent,
    description: 'Sends at once, when an open run moves or ends, and when workers come or go',
  })
  runsProgressed(@Request() request: ApiRequest): AsyncGenerator<Change> {
    return followProgress(request);
  }

  @ResolveField(() => String, {
    nullable: true,
    description: 'Its step and call, or what its agent last reported',
  })
  currentStep(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<string | null> | null {
    return hasEnded(run.status) ? null : loadCurrentStep(request, { runId: run.id });
  }

  @ResolveField(() => IssueType, {
    nullable: true,
    description: 'The issue that it, or the run at its top, works on',
  })
  async issue(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<IssueType | undefined> {
    const root = run.parentId ? await loadRun(request, run.rootId) : run;
    return root?.issueId ? loadIssue(request, root.issueId) : undefined;
  }

  @ResolveField(() => DispatchPathEnum, { nullable: true, description: 'How its issue reaches the assignee' })
  dispatchPath(@Parent() run: RunHead): DispatchPath | null {
    return run.dispatchPath;
  }

  @ResolveField(() => PartyType, {
    nullable: true,
    description: "The agent that started it in its actor's name",
  })
  viaAgent(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<Party | undefined> {
    return loadParty(request, run.viaAgentId);
  }
}
