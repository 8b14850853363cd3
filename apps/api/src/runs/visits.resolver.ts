import { type Json, type RunStatus, WHOLE_STEP } from '@forge/domain';
import {
  areUndone,
  countItems,
  listCalls,
  listItems,
  type Place,
  sumSpend,
  type VisitRecord,
} from '@forge/services';
import { Args, Field, Float, ID, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { type Connection, PageArgs } from '../graphql/connection';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { type AsOf, connectionAsOf, loadContent, loadNotices, loadStepNumber } from './loaders';
import { CallConnection, type CallType, RunStatusEnum, VisitConnection, VisitType } from './types';

type Source = AsOf<VisitRecord>;

const loadCalls = defineBatch(listCalls);
const loadItems = defineBatch(listItems);
const loadItemCounts = defineBatch(countItems);
const loadUndone = defineBatch(areUndone);
const loadSpend = defineBatch(sumSpend);

@ObjectType()
class ItemCount {
  @Field(() => RunStatusEnum) status!: RunStatus;
  @Field(() => Int) count!: number;
}

function placeOf({ runId, number, item }: VisitRecord): Place {
  return { runId, visit: number, item };
}

@Resolver(() => VisitType)
export class VisitsResolver {
  @ResolveField(() => ID)
  id(@Parent() { runId, number, item }: Source): string {
    return item === WHOLE_STEP ? `${runId}/${number}` : `${runId}/${number}/${item}`;
  }

  @ResolveField(() => Int, {
    nullable: true,
    description: "The step's place in the version that ran, from 1",
  })
  stepNumber(@Request() request: ApiRequest, @Parent() visit: Source): Promise<number | null> {
    return loadStepNumber(request, visit);
  }

  @ResolveField(() => Int, { nullable: true, description: 'Its place in a fan-out, from 0' })
  item(@Parent() { item }: Source): number | null {
    return item === WHOLE_STEP ? null : item;
  }

  @ResolveField(() => JsonScalar, { nullable: true })
  itemValue(@Request() request: ApiRequest, @Parent() visit: Source): Promise<Json> {
    return loadContent(request, placeOf(visit), 'visit.itemValue');
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: 'The step filled in, such as {prompt, tools}, {tool, args} or {call, vars, input}',
  })
  input(@Request() request: ApiRequest, @Parent() visit: Source): Promise<Json> {
    return loadContent(request, placeOf(visit), 'visit.input');
  }

  @ResolveField(() => JsonScalar, { nullable: true })
  output(@Request() request: ApiRequest, @Parent() visit: Source): Promise<Json> {
    return loadContent(request, placeOf(visit), 'visit.output');
  }

  @ResolveField(() => String, { nullable: true, description: 'What a code step wrote with `console.log`' })
  log(@Request() request: ApiRequest, @Parent() visit: Source): Promise<Json> {
    return loadContent(request, placeOf(visit), 'visit.log');
  }

  @ResolveField(() => Float, {
    nullable: true,
    description: 'With its items and child runs. Null when unknown',
  })
  async costUsd(@Request() request: ApiRequest, @Parent() visit: Source): Promise<number | null | undefined> {
    return (await loadSpend(request, placeOf(visit)))?.costUsd;
  }

  @ResolveField(() => Float)
  async inputTokens(@Request() request: ApiRequest, @Parent() visit: Source): Promise<number | undefined> {
    return (await loadSpend(request, placeOf(visit)))?.inputTokens;
  }

  @ResolveField(() => Float)
  async outputTokens(@Request() request: ApiRequest, @Parent() visit: Source): Promise<number | undefined> {
    return (await loadSpend(request, placeOf(visit)))?.outputTokens;
  }

  @ResolveField(() => Boolean, { description: 'Its `undo` has been done' })
  undone(@Request() request: ApiRequest, @Parent() visit: Source): Promise<boolean> {
    return loadUndone(request, placeOf(visit));
  }

  @ResolveField(() => [String], { description: 'Remarks that are not errors' })
  notices(@Request() request: ApiRequest, @Parent() visit: Source): Promise<string[]> {
    return loadNotices(request, placeOf(visit));
  }

  @ResolveField(() => [ItemCount], { description: 'Empty unless it fans out' })
  itemCounts(@Request() request: ApiRequest, @Parent() visit: Source): Promise<ItemCount[]> {
    return loadItemCounts(request, placeOf(visit));
  }

  @ResolveField(() => VisitConnection)
  async items(
    @Request() request: ApiRequest,
    @Parent() visit: Source,
    @Args() page: PageArgs,
  ): Promise<Connection<AsOf<VisitType>>> {
    return connectionAsOf(await loadItems(request, placeOf(visit), page), visit.asOf);
  }

  @ResolveField(() => CallConnection, { description: 'In order, those of earlier attempts included' })
  async calls(
    @Request() request: ApiRequest,
    @Parent() visit: Source,
    @Args() page: PageArgs,
  ): Promise<Connection<AsOf<CallType>>> {
    return connectionAsOf(await loadCalls(request, placeOf(visit), page), visit.asOf);
  }
}
