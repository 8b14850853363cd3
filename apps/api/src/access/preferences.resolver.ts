import type { Json, JsonObject } from '@forge/domain';
import { getPreferences, setPreference } from '@forge/services';
import { Args, ArgsType, Field, Mutation, Query, Resolver } from '@nestjs/graphql';
import { type ApiRequest, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';

@ArgsType()
class PreferenceArgs {
  @Field(() => String) key!: string;
  @Field(() => JsonScalar, { nullable: true, description: 'Null removes it' }) value?: Json;
}

@Resolver()
export class PreferencesResolver {
  @Query(() => JsonScalar, { description: 'Your choices in the console, by key' })
  preferences(@Request() { caller }: ApiRequest): Promise<JsonObject> {
    return getPreferences(caller);
  }

  @Mutation(() => JsonScalar, { description: 'Returns all of them' })
  setPreference(
    @Request() { caller }: ApiRequest,
    @Args() { key, value }: PreferenceArgs,
  ): Promise<JsonObject> {
    return setPreference(caller, key, value ?? null);
  }
}
