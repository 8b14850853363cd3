import {
  type Approval,
  type Context,
  discardDraft,
  findPublishRequest,
  planRollBack,
  publishDefinitions,
  readRequested,
  requestPublishing,
  reviewPublishing,
  rollBack,
  updateDraft,
} from '@forge/services';
import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { loadUser, UserType } from '../access/people';
import { ApprovalType } from '../approvals/types';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import {
  DraftArgs,
  PublishArgs,
  PublishedType,
  PublishRequestType,
  PublishReviewType,
  RequestArgs,
  RequestReceipt,
  ReviewArgs,
  ReviewedType,
  RollBackArgs,
  RollBackPlanType,
  RolledBack,
  UpdateDraftArgs,
} from './publishing-types';
import { DefinitionType } from './types';

@Resolver(() => DefinitionType)
export class PublishingResolver {
  @Query(() => PublishReviewType, {
    description: 'What publishing its draft, or trusting its latest version, would do',
  })
  publishReview(@Ctx() ctx: Context, @Args() args: ReviewArgs): Promise<PublishReviewType> {
    return reviewPublishing(ctx, args);
  }

  @Query(() => RollBackPlanType, { description: 'What rollBack would do' })
  planRollBack(@Ctx() ctx: Context, @Args() args: RollBackArgs): Promise<RollBackPlanType> {
    return planRollBack(ctx, args);
  }

  @Mutation(() => PublishedType, { description: 'Makes exactly these versions live, all or none' })
  publishDefinitions(@Ctx() ctx: Context, @Args() args: PublishArgs): Promise<PublishedType> {
    return publishDefinitions(ctx, args);
  }

  @Mutation(() => RequestReceipt, {
    description: 'Asks the admins, through the Inbox, to publish and trust these versions',
  })
  requestPublishing(@Ctx() ctx: Context, @Args() args: RequestArgs): Promise<RequestReceipt> {
    return requestPublishing(ctx, args);
  }

  @Mutation(() => RolledBack, { description: 'Publishes a copy of an earlier version' })
  rollBack(@Ctx() ctx: Context, @Args() args: RollBackArgs): Promise<RolledBack> {
    return rollBack(ctx, args);
  }

  @Mutation(() => DefinitionType, {
    description: 'Brings into a draft what was published after it was begun',
  })
  updateDraft(@Ctx() ctx: Context, @Args() args: UpdateDraftArgs): Promise<DefinitionType> {
    return updateDraft(ctx, args);
  }

  @Mutation(() => Boolean, { description: 'What is only a draft is deleted. False if there was no draft' })
  discardDraft(@Ctx() ctx: Context, @Args() args: DraftArgs): Promise<boolean> {
    return discardDraft(ctx, args);
  }

  @ResolveField(() => PublishRequestType, { nullable: true, description: 'The one that waits for an admin' })
  publishRequest(
    @Ctx() ctx: Context,
    @Parent() { id }: DefinitionType,
  ): Promise<PublishRequestType | undefined> {
    return findPublishRequest(ctx, id);
  }
}

@Resolver(() => PublishRequestType)
export class PublishRequestResolver {
  @ResolveField(() => UserType)
  requester(
    @Request() request: ApiRequest,
    @Parent() { requesterId }: PublishRequestType,
  ): Promise<UserType | undefined> {
    return loadUser(request, requesterId);
  }
}

@Resolver(() => ApprovalType)
export class PublishApprovalResolver {
  @ResolveField(() => [ReviewedType], {
    nullable: true,
    description: 'Of a request to publish: what approving publishes and trusts',
  })
  publishes(@Ctx() ctx: Context, @Parent() approval: Approval): Promise<ReviewedType[] | undefined> {
    return readRequested(ctx, approval);
  }
}
