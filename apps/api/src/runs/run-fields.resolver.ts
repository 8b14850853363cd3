import {
  asDispatched,
  type Definition,
  hasEnded,
  isCopilotRun,
  isRunnable,
  type Json,
  WHOLE_STEP,
} from '@forge/domain';
import {
  type Context,
  describeRuns,
  findVisits,
  findWaits,
  hasReservedCost,
  listSources,
  listVisitNumbers,
  listVisits,
  mayControl,
  readCutReply,
  type RunDescription,
  type RunHead,
  type StepSummary,
  summarizeSteps,
  type Wait,
  triedDocument,
} from '@forge/services';
import { Args, ArgsType, Field, Float, ID, Int, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { loadUser, UserType } from '../access/people';
import { loadBarred, loadDocument } from '../definitions/loaders';
import { DefinitionKindEnum } from '../definitions/types';
import { type Connection, PageArgs } from '../graphql/connection';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { SourceType } from '../knowledge/types';
import { type AsOf, connectionAsOf, loadContent, loadNotices } from './loaders';
import { RunType, StepArgs, StepSummaryType, VisitConnection, VisitType, WaitType } from './types';

const loadDescription = defineBatch(describeRuns);
const loadReserved = defineBatch(hasReservedCost);
const loadWaits = defineBatch(findWaits);
const loadSources = defineBatch(listSources);
const loadVisits = defineBatch(listVisits);
const loadVisit = defineBatch(findVisits);
const loadSteps = defineBatch(summarizeSteps);
const loadVisitNumbers = defineBatch(listVisitNumbers);

@ArgsType()
class VisitArgs {
  @Field(() => Int) number!: number;
  @Field(() => Int, { nullable: true, description: 'Of a fan-out, from 0' }) item?: number | null;
}

async function described<K extends keyof RunDescription>(
  request: ApiRequest,
  run: RunHead,
  field: K,
): Promise<RunDescription[K] | undefined> {
  return (await loadDescription(request, { runId: run.id }))?.[field];
}

@Resolver(() => RunType)
export class RunFieldsResolver {
  @ResolveField(() => [String], {
    description: "Of a reply of Forge's: the model or attachments that it could not use",
  })
  async notices(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<string[]> {
    const later = isCopilotRun(run)
      ? await loadNotices(request, { runId: run.id, visit: 1, item: WHOLE_STEP })
      : [];
    return [...new Set([...(run.notices ?? []), ...later])];
  }

  @ResolveField(() => DefinitionKindEnum)
  kind(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<string | undefined> {
    return described(request, run, 'kind');
  }

  @ResolveField(() => String, { description: 'Of its agent or workflow' })
  name(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<string | undefined> {
    return described(request, run, 'name');
  }

  @ResolveField(() => String, { nullable: true })
  title(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<string | null | undefined> {
    return described(request, run, 'title');
  }

  @ResolveField(() => Boolean, { description: 'It succeeded by way of an `onError`' })
  recovered(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<boolean | undefined> {
    return described(request, run, 'tookErrorRoute');
  }

  @ResolveField(() => Int)
  visitCount(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<number | undefined> {
    return described(request, run, 'visitCount');
  }

  @ResolveField(() => JsonScalar, { description: 'The version of its agent or workflow that it runs' })
  async document(
    @Ctx() ctx: Context,
    @Request() request: ApiRequest,
    @Parent() run: RunHead,
  ): Promise<Definition | undefined> {
    if (run.rehearsal?.trial) return triedDocument(ctx, run);
    const document = await loadDocument(request, `${run.definitionId}@${run.version}`);
    return document && isRunnable(document) ? asDispatched(document, run.dispatchPath) : document;
  }

  @ResolveField(() => UserType, { description: 'The person that it acts for' })
  actor(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<UserType | undefined> {
    return loadUser(request, run.actorId);
  }

  @ResolveField(() => JsonScalar)
  vars(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<Json> {
    return loadContent(request, { runId: run.id }, 'run.vars');
  }

  @ResolveField(() => JsonScalar, { nullable: true })
  input(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<Json> {
    return loadContent(request, { runId: run.id }, 'run.input');
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: "Once it has ended: its last finished step's",
  })
  output(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<Json> | null {
    return hasEnded(run.status) ? loadContent(request, { runId: run.id }, 'run.output') : null;
  }

  @ResolveField(() => String, {
    nullable: true,
    description: 'What there is of a reply that was cut. It is no output',
  })
  async cutReply(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<string | null> {
    return (await readCutReply(request.context.db.manager, run)) || null;
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: 'The page that went with its chat message, as `{kind, label, text}`',
  })
  context(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<Json> {
    return loadContent(request, { runId: run.id }, 'run.context');
  }

  @ResolveField(() => Float, { nullable: true, description: 'With the runs under it. Null when unknown' })
  costUsd(@Parent() run: RunHead): number | null {
    return run.costUnknown ? null : run.costUsd;
  }

  @ResolveField(() => Boolean, {
    description:
      'The cost is an upper bound: a model call that reported no usage is charged what was reserved for it',
  })
  costIsReserved(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<boolean> {
    return loadReserved(request, { runId: run.id });
  }

  @ResolveField(() => String, { description: 'Follow `runEvents` from here to miss and repeat nothing' })
  cursor(@Parent() run: RunHead): string {
    return String(run.lastSeq);
  }

  @ResolveField(() => String, { description: 'Its page in the console' })
  url(@Ctx() ctx: Context, @Parent() run: RunHead): string {
    return `${ctx.settings.publicUrl}/runs/${run.id}`;
  }

  @ResolveField(() => Boolean, { description: 'Whether you may cancel or retry it' })
  canControl(@Ctx() ctx: Context, @Parent() run: RunHead): Promise<boolean> {
    return mayControl(ctx, run);
  }

  @ResolveField(() => String, { nullable: true, description: 'Why `runnableBy` keeps you from retrying it' })
  whyNotRun(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<string | undefined> {
    return loadBarred(request, run.definitionId);
  }

  @ResolveField(() => [WaitType], { description: 'Empty while it moves, and once it has ended' })
  waitingFor(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<Wait[]> | Wait[] {
    return hasEnded(run.status) ? [] : loadWaits(request, { runId: run.id });
  }

  @ResolveField(() => [SourceType], {
    description: 'The passages that its searches found, the cited ones first',
  })
  sources(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<SourceType[]> {
    return loadSources(request, { runId: run.id });
  }

  @ResolveField(() => ID, { nullable: true, description: 'The evaluation that it is a case of' })
  evaluationRunId(@Parent() { rehearsal }: RunHead): string | undefined {
    return rehearsal?.evaluationId;
  }

  @ResolveField(() => ID, {
    nullable: true,
    description: 'The replay that it is a part of. Such a run sends nothing',
  })
  replayId(@Parent() { rehearsal }: RunHead): string | undefined {
    return rehearsal?.replay?.id;
  }

  @ResolveField(() => Boolean, { description: 'It was started by `tryStep`, or by a run that was' })
  isTrial(@Parent() { rehearsal }: RunHead): boolean {
    return rehearsal?.trial !== undefined;
  }

  @ResolveField(() => [StepSummaryType], { description: 'Those that it has reached' })
  steps(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<StepSummary[]> {
    return loadSteps(request, { runId: run.id });
  }

  @ResolveField(() => [Int], { description: "The numbers of one step's visits, in order" })
  visitNumbers(
    @Request() request: ApiRequest,
    @Parent() run: RunHead,
    @Args() { stepId }: StepArgs,
  ): Promise<number[]> {
    return loadVisitNumbers(request, { runId: run.id }, stepId);
  }

  @ResolveField(() => VisitConnection, { description: "In order. A cursor is a visit's number" })
  async visits(
    @Request() request: ApiRequest,
    @Parent() run: RunHead,
    @Args() page: PageArgs,
  ): Promise<Connection<AsOf<VisitType>>> {
    return connectionAsOf(await loadVisits(request, { runId: run.id }, page), run.lastSeq);
  }

  @ResolveField(() => VisitType, { nullable: true })
  async visit(
    @Request() request: ApiRequest,
    @Parent() run: RunHead,
    @Args() { number, item }: VisitArgs,
  ): Promise<AsOf<VisitType> | undefined> {
    const visit = await loadVisit(request, { runId: run.id, visit: number, item: item ?? WHOLE_STEP });
    return visit && { ...visit, asOf: run.lastSeq };
  }
}
