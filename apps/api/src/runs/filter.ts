import type { FailureState, JsonObject, RunFilter, RunStatus, RunTrigger } from '@forge/domain';
import { ArgsType, Field, ID, InputType, Int } from '@nestjs/graphql';
import { JsonScalar } from '../graphql/scalars';
import { FailureStateEnum, RunStatusEnum, RunTriggerEnum } from './types';

/** The arguments of `runs`, and one argument of the operations that act on many runs. The services check it. */
@ArgsType()
@InputType('RunFilter', { description: 'A run must match all that is given' })
export class RunFilterInput implements RunFilter {
  @Field(() => String, { nullable: true, description: "An agent's or workflow's name, or its id" }) of?:
    string | null;
  @Field(() => [RunStatusEnum], { nullable: true }) status?: RunStatus[] | null;
  @Field(() => JsonScalar, { nullable: true, description: 'Such as `{"order": "1001"}`' })
  labels?: JsonObject | null;
  @Field(() => String, {
    nullable: true,
    description:
      "Words in its input, variables, output, labels or error; part of the name or title of its agent or workflow; or the run's id",
  })
  search?: string | null;
  @Field(() => String, { nullable: true, description: 'An ISO time, a date in UTC, or an age such as `2h`' })
  since?: string | null;
  @Field(() => String, { nullable: true, description: 'Like `since`. A date includes that day' })
  until?: string | null;
  @Field(() => String, { nullable: true, description: "An error's code" }) error?: string | null;
  @Field(() => String, { nullable: true, description: 'The id of the step at which it failed' })
  step?: string | null;
  @Field(() => String, { nullable: true, description: 'That of a group of failures' }) cause?: string | null;
  @Field(() => [FailureStateEnum], { nullable: true, description: 'Failed runs, by what has become of them' })
  failure?: FailureState[] | null;
  @Field(() => [RunTriggerEnum], { nullable: true }) trigger?: RunTrigger[] | null;
  @Field(() => Int, { nullable: true, description: 'Of its agent or workflow' }) version?: number | null;
  @Field(() => ID, { nullable: true }) conversationId?: string | null;
  @Field(() => ID, { nullable: true }) issueId?: string | null;
  @Field(() => ID, {
    nullable: true,
    description: 'A conversation with Forge, with what was said in it to agents',
  })
  threadId?: string | null;
  @Field(() => ID, { nullable: true, description: 'The runs that this one started' }) parentId?:
    string | null;
  @Field(() => Boolean, {
    nullable: true,
    description:
      'Also the runs that other runs started, which `of`, `labels` and `search` find by themselves',
  })
  nested?: boolean | null;
  @Field(() => Boolean, { nullable: true, description: 'Never the runs that other runs started' })
  topLevel?: boolean | null;
}
