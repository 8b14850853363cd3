import { DOCUMENT_STATUSES, type DocumentStatus, type Passage } from '@forge/domain';
import { type Upload, UPLOAD_EFFECTS } from '@forge/services';
import { ArgsType, Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import { connectionType, PageArgs } from '../graphql/connection';
import { enumType } from '../graphql/scalars';

export const DocumentStatusEnum = enumType('DocumentStatus', DOCUMENT_STATUSES);
const UploadEffectEnum = enumType('UploadEffect', UPLOAD_EFFECTS);

@ArgsType()
export class CollectionArgs {
  @Field(() => String) collection!: string;
}

@ArgsType()
export class CollectionPageArgs extends PageArgs {
  @Field(() => String) collection!: string;
}

@ObjectType('CollectionFacts', { description: 'What a collection holds, and how it is searched' })
export class CollectionFactsType {
  @Field(() => Int) documents!: number;
  @Field(() => Int, { description: 'Those that are still to be ingested' }) openDocuments!: number;
  @Field(() => Int) failedDocuments!: number;
  @Field(() => Int) passages!: number;
  @Field(() => Boolean, { description: 'The database has pgvector' }) hasVectors!: boolean;
  @Field(() => Boolean, { description: 'It is searched by meaning as well as by words' }) byMeaning!: boolean;
  @Field(() => Int, { description: 'Of its golden set' }) pendingItems!: number;
  @Field(() => Int) acceptedItems!: number;
  @Field(() => Int) outdatedItems!: number;
}

@ObjectType('Document')
export class DocumentType {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => Int, { description: 'In bytes' }) size!: number;
  @Field(() => DocumentStatusEnum) status!: DocumentStatus;
  @Field(() => String, {
    nullable: true,
    description: 'Why it failed or, before that, what it is retrying after',
  })
  error!: string | null;
  @Field(() => [String], { description: 'What a person sees in it and its passages lack, in sentences' })
  unread!: string[];
  @Field(() => Int, {
    description: 'Those that a search can find, which are of the last file that could be read',
  })
  passages!: number;
  @Field(() => Int, { description: 'The passages that have their vectors' }) embedded!: number;
  @Field(() => Date) updatedAt!: Date;
}

@ObjectType('Upload')
export class UploadType {
  @Field(() => UploadEffectEnum) effect!: Upload['effect'];
  @Field(() => DocumentType) document!: DocumentType;
}

@ObjectType('DocumentPassage')
export class DocumentPassageType {
  @Field(() => Int, { description: 'In its document, from 1' }) number!: number;
  @Field(() => String, { description: 'The headings above it' }) heading!: string;
  @Field(() => Int, { nullable: true, description: 'Of a PDF, or the number of a slide' }) page!:
    number | null;
  @Field(() => String) text!: string;
}

@ObjectType('Passage', { description: 'What a search found' })
class PassageType extends DocumentPassageType implements Passage {
  @Field(() => String) collection!: string;
  @Field(() => String) document!: string;
  @Field(() => Float, { description: 'From 0 to 1, where 1 is first in every ranking that was made' })
  score!: number;
}

@ObjectType('Source')
export class SourceType extends PassageType {
  @Field(() => Boolean, { description: 'A reply in the run cites it' }) cited!: boolean;
}

@ObjectType('SearchResult')
export class SearchResultType {
  @Field(() => [PassageType], { description: 'Best first' }) passages!: PassageType[];
  @Field(() => Boolean) byMeaning!: boolean;
  @Field(() => String, {
    nullable: true,
    description: 'Why it went by words alone, where it should not have',
  })
  warning!: string | null;
}

export const DocumentConnection = connectionType('Document', DocumentType);
export const DocumentPassageConnection = connectionType('DocumentPassage', DocumentPassageType);
