import type { DocumentStatus } from '@forge/domain';
import {
  addDocument,
  type CollectionFacts,
  type Context,
  deleteDocument,
  describeCollections,
  describeDocument,
  followCollection,
  listDocuments,
  listPassages,
  retryDocuments,
  searchCollection,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Int,
  Mutation,
  Parent,
  Query,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { DefinitionType } from '../definitions/types';
import { type Connection, SearchArgs, toConnection } from '../graphql/connection';
import { byId, defineLoader } from '../graphql/loaders';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { Change } from '../runs/events.resolver';
import {
  CollectionArgs,
  CollectionFactsType,
  CollectionPageArgs,
  DocumentConnection,
  DocumentPassageConnection,
  type DocumentPassageType,
  DocumentStatusEnum,
  DocumentType,
  SearchResultType,
  UploadType,
} from './types';

const loadFacts = defineLoader<CollectionFacts>(async (ctx, ids) =>
  byId(await describeCollections(ctx, ids)),
);

@ArgsType()
class DocumentsArgs extends SearchArgs {
  @Field(() => String) collection!: string;
  @Field(() => [DocumentStatusEnum], { nullable: true }) status?: DocumentStatus[] | null;
}

@ArgsType()
class DocumentArgs extends CollectionArgs {
  @Field(() => String, { description: 'A file name or a path, whose extension says what it is' })
  name!: string;
}

@ArgsType()
class UploadArgs extends DocumentArgs {
  @Field(() => String, { description: 'The file, as base64' }) content!: string;
  @Field(() => Boolean, {
    nullable: true,
    description: 'If false, a different document of that name is a CONFLICT. Default: true',
  })
  replace?: boolean | null;
}

@ArgsType()
class PassagesArgs extends CollectionPageArgs {
  @Field(() => String) name!: string;
}

@ArgsType()
class QuestionArgs extends CollectionArgs {
  @Field(() => String) query!: string;
  @Field(() => Int, { nullable: true, description: 'Default: 10' }) limit?: number | null;
}

@Resolver(() => DefinitionType)
export class KnowledgeResolver {
  @Query(() => DocumentConnection, { description: 'Newest first' })
  async documents(@Ctx() ctx: Context, @Args() args: DocumentsArgs): Promise<Connection<DocumentType>> {
    return toConnection(await listDocuments(ctx, args));
  }

  @Query(() => DocumentType)
  document(@Ctx() ctx: Context, @Args() args: DocumentArgs): Promise<DocumentType> {
    return describeDocument(ctx, args);
  }

  @Query(() => DocumentPassageConnection, { description: "In order. A cursor is a passage's number" })
  async documentPassages(
    @Ctx() ctx: Context,
    @Args() args: PassagesArgs,
  ): Promise<Connection<DocumentPassageType>> {
    return toConnection(await listPassages(ctx, args));
  }

  @Query(() => SearchResultType)
  searchCollection(@Ctx() ctx: Context, @Args() args: QuestionArgs): Promise<SearchResultType> {
    return searchCollection(ctx, args);
  }

  @Mutation(() => UploadType, {
    description: 'Queues it for ingestion, in place of any document of that name',
  })
  addDocument(@Ctx() ctx: Context, @Args() args: UploadArgs): Promise<UploadType> {
    return addDocument(ctx, args);
  }

  @Mutation(() => Int, { description: 'Queues those that failed again, and counts them' })
  retryDocuments(@Ctx() ctx: Context, @Args() { collection }: CollectionArgs): Promise<number> {
    return retryDocuments(ctx, collection);
  }

  @Mutation(() => Boolean)
  async deleteDocument(@Ctx() ctx: Context, @Args() args: DocumentArgs): Promise<boolean> {
    await deleteDocument(ctx, args);
    return true;
  }

  @Subscription(() => Change, {
    ...asSent,
    description: 'Sends at once, and when its documents or its golden set change',
  })
  collectionChanged(
    @Request() request: ApiRequest,
    @Args() { collection }: CollectionArgs,
  ): Promise<AsyncGenerator<Change>> {
    return followCollection(request, collection);
  }

  @ResolveField(() => CollectionFactsType, { nullable: true, description: 'Of a collection' })
  async collection(
    @Request() request: ApiRequest,
    @Parent() { id, kind }: DefinitionType,
  ): Promise<CollectionFactsType | undefined> {
    const facts = kind === 'collection' ? await loadFacts(request, id) : undefined;
    return facts && { ...facts, byMeaning: facts.hasVectors && facts.model !== null };
  }
}
