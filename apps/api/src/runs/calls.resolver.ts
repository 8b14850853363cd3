import {
  type CallRequest,
  type CallResult,
  isReplyKind,
  isStoppedCall,
  isStub,
  type Json,
  viewOfRequest,
} from '@forge/domain';
import { type CallRecord, type Place, readStreamedText } from '@forge/services';
import { Field, Float, ID, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { type AsOf, loadContent, loadRun } from './loaders';
import { CallType, RunType } from './types';

type Source = AsOf<CallRecord>;

const loadStreamedText = defineBatch(readStreamedText);

function placeOf({ runId, visit, item, number }: CallRecord): Place {
  return { runId, visit, item, call: number };
}

async function requestOf(request: ApiRequest, call: Source): Promise<ReturnType<typeof viewOfRequest>> {
  const stored = await loadContent(request, placeOf(call), 'call.request');
  return stored ? viewOfRequest(stored as unknown as CallRequest) : {};
}

async function resultOf(request: ApiRequest, call: Source): Promise<CallResult | null> {
  // A model call that failed keeps what had come of its reply.
  if (call.status !== 'succeeded' && !(isReplyKind(call.kind) && call.status === 'failed')) return null;
  return (await loadContent(request, placeOf(call), 'call.result')) as CallResult | null;
}

@ObjectType({ description: 'The model that a call went to' })
class CalledModel {
  @Field(() => String) name!: string;
  @Field(() => String) provider!: string;
  @Field(() => String, { nullable: true, description: 'The model whose fallback it is' }) inPlaceOf?: string;
}

@Resolver(() => CallType)
export class CallsResolver {
  @ResolveField(() => ID)
  id(@Parent() { runId, visit, item, number }: Source): string {
    return `${runId}/${visit}/${item}/${number}`;
  }

  @ResolveField(() => String, {
    description: 'Its part in the step: turn, call, knowledge, stop, goto, memory, block or branch',
  })
  purpose(@Parent() { key }: Source): string {
    return key.replace(/^branch:.*/, 'branch').replace(/[\d:]+$/, '');
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: "A tool's arguments, a child's variables, or an HTTP request",
  })
  async args(@Request() request: ApiRequest, @Parent() call: Source): Promise<Json | undefined> {
    return (await requestOf(request, call)).sent;
  }

  @ResolveField(() => Boolean, { description: 'It was never sent: an evaluation answered it' })
  stubbed(@Parent() { gate }: Source): boolean {
    return isStub(gate);
  }

  @ResolveField(() => Boolean, { description: 'An approver changed the arguments' })
  async edited(@Request() request: ApiRequest, @Parent() call: Source): Promise<boolean> {
    return (await requestOf(request, call)).edited ?? false;
  }

  @ResolveField(() => String, { nullable: true, description: 'The system prompt, on the first turn' })
  async system(@Request() request: ApiRequest, @Parent() call: Source): Promise<string | undefined> {
    return (await requestOf(request, call)).system;
  }

  @ResolveField(() => [String], { description: "What was cut to fit the model's context window" })
  async cuts(@Request() request: ApiRequest, @Parent() call: Source): Promise<string[]> {
    return (await requestOf(request, call)).cuts ?? [];
  }

  @ResolveField(() => String, {
    nullable: true,
    description:
      "The reply or result. For a model call under way, what it had said by the run's `cursor`, and for one that failed or was stopped, what had come",
  })
  async text(@Request() request: ApiRequest, @Parent() call: Source): Promise<string | undefined> {
    if (isReplyKind(call.kind) && (call.status === 'started' || isStoppedCall(call.status))) {
      return loadStreamedText(request, { ...placeOf(call), asOf: call.asOf });
    }
    return (await resultOf(request, call))?.text;
  }

  @ResolveField(() => CalledModel, { nullable: true })
  async model(@Request() request: ApiRequest, @Parent() call: Source): Promise<CalledModel | undefined> {
    return (await requestOf(request, call)).model;
  }

  @ResolveField(() => String, { nullable: true, description: 'What a model thought before it answered' })
  async reasoning(@Request() request: ApiRequest, @Parent() call: Source): Promise<string | undefined> {
    return (await resultOf(request, call))?.reasoning;
  }

  @ResolveField(() => [String], {
    description: 'What Forge changed in the request for the provider to take it',
  })
  async notes(@Request() request: ApiRequest, @Parent() call: Source): Promise<string[]> {
    return (await resultOf(request, call))?.notes ?? [];
  }

  @ResolveField(() => Float, {
    nullable: true,
    description: "The input tokens that were read from the provider's cache",
  })
  async cachedInputTokens(
    @Request() request: ApiRequest,
    @Parent() call: Source,
  ): Promise<number | undefined> {
    return (await resultOf(request, call))?.usage?.cachedInput;
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: "A tool's structured content, or a child's output",
  })
  async structured(@Request() request: ApiRequest, @Parent() call: Source): Promise<Json | undefined> {
    return (await resultOf(request, call))?.structured;
  }

  @ResolveField(() => JsonScalar, {
    nullable: true,
    description: 'Answers that came after the run had gone on',
  })
  lateResults(@Request() request: ApiRequest, @Parent() call: Source): Promise<Json> {
    return loadContent(request, placeOf(call), 'call.lateResults');
  }

  @ResolveField(() => RunType, { nullable: true })
  childRun(
    @Request() request: ApiRequest,
    @Parent() { childRunId }: Source,
  ): Promise<RunType | undefined> | null {
    return childRunId ? loadRun(request, childRunId) : null;
  }
}
