import { type FailureState, hasEnded, type Labels } from '@forge/domain';
import { findRecoveries, type RunHead } from '@forge/services';
import { ID, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { FailureStateEnum, RunType } from './types';

const loadRecovery = defineBatch(findRecoveries);

@Resolver(() => RunType)
export class FindingResolver {
  @ResolveField(() => JsonScalar, { description: 'Such as `{"order": "1001"}`' })
  labels(@Parent() run: RunHead): Labels {
    return run.labels ?? {};
  }

  @ResolveField(() => ID, { nullable: true, description: 'The latest run that retries this one' })
  async retriedBy(
    @Request() request: ApiRequest,
    @Parent() run: RunHead,
  ): Promise<string | null | undefined> {
    return hasEnded(run.status) ? (await loadRecovery(request, { runId: run.id }))?.retriedBy : null;
  }

  @ResolveField(() => FailureStateEnum, {
    nullable: true,
    description:
      'Of a failed run that is real work, not a rehearsal or a draft. `retried`: a later try did not succeed either',
  })
  async failureState(
    @Request() request: ApiRequest,
    @Parent() run: RunHead,
  ): Promise<FailureState | null | undefined> {
    return run.status === 'failed' ? (await loadRecovery(request, { runId: run.id }))?.failureState : null;
  }
}
