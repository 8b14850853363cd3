import { LIMITS } from '@forge/domain';
import {
  changePassword,
  completeSetup,
  getViewer,
  isSetupRequired,
  type NewSession,
  signIn,
  signOut,
  updateProfile,
} from '@forge/services';
import { Args, Field, InputType, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { MaxLength } from 'class-validator';
import { type ApiRequest, Request } from '../graphql/request';
import { adoptSession, dropSession } from '../http/credentials';
import { UserType, WorkspaceType } from './people';

@ObjectType('Viewer')
export class ViewerType {
  @Field(() => UserType) user!: UserType;
  @Field(() => Boolean) isOperator!: boolean;
  @Field(() => WorkspaceType, { nullable: true, description: 'The one that this request acts in' })
  workspace!: WorkspaceType | null;
  @Field(() => [WorkspaceType]) workspaces!: WorkspaceType[];
}

@InputType()
class SignInInput {
  @Field(() => String) @MaxLength(300) email!: string;
  @Field(() => String) @MaxLength(LIMITS.maxPasswordLength) password!: string;
}

@InputType()
class CompleteSetupInput extends SignInInput {
  @Field(() => String, { description: 'What follows # in the set-up link' }) @MaxLength(200) token!: string;
  @Field(() => String) @MaxLength(200) name!: string;
}

@InputType()
class ChangePasswordInput {
  @Field(() => String) @MaxLength(LIMITS.maxPasswordLength) currentPassword!: string;
  @Field(() => String) @MaxLength(LIMITS.maxPasswordLength) newPassword!: string;
}

@InputType()
class UpdateProfileInput {
  @Field(() => String) @MaxLength(200) name!: string;
}

export async function enter(request: ApiRequest, session: NewSession): Promise<ViewerType | null> {
  await adoptSession(request, session);
  return getViewer(request.caller);
}

@Resolver()
export class AccountsResolver {
  @Query(() => ViewerType, { nullable: true, description: 'Who is asking. Null when nobody is signed in' })
  viewer(@Request() request: ApiRequest): Promise<ViewerType | null> {
    return getViewer(request.caller);
  }

  @Query(() => Boolean, { description: 'Whether the set-up link has yet to be used' })
  setupRequired(@Request() request: ApiRequest): Promise<boolean> {
    return isSetupRequired(request.caller);
  }

  @Mutation(() => ViewerType, { description: 'Gives the operator a name and a password, and signs them in' })
  async completeSetup(
    @Request() request: ApiRequest,
    @Args('input') input: CompleteSetupInput,
  ): Promise<ViewerType | null> {
    return enter(request, await completeSetup(request.caller, input));
  }

  @Mutation(() => ViewerType, { description: 'Sets the session cookie' })
  async signIn(
    @Request() request: ApiRequest,
    @Args('input') input: SignInInput,
  ): Promise<ViewerType | null> {
    return enter(request, await signIn(request.caller, input));
  }

  @Mutation(() => Boolean)
  async signOut(@Request() request: ApiRequest): Promise<boolean> {
    await signOut(request.caller);
    dropSession(request);
    return true;
  }

  @Mutation(() => Boolean, { description: 'Also signs your other sessions out' })
  async changePassword(
    @Request() request: ApiRequest,
    @Args('input') input: ChangePasswordInput,
  ): Promise<boolean> {
    await changePassword(request.caller, input);
    return true;
  }

  @Mutation(() => UserType)
  updateProfile(@Request() request: ApiRequest, @Args('input') input: UpdateProfileInput): Promise<UserType> {
    return updateProfile(request.caller, input);
  }
}
