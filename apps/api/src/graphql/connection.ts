import { LIMITS } from '@forge/domain';
import { DEFAULT_PAGE_SIZE, type Page } from '@forge/services';
import type { Type } from '@nestjs/common';
import { ArgsType, Field, Int, ObjectType } from '@nestjs/graphql';
import { IsOptional, Max, MaxLength, Min } from 'class-validator';

@ObjectType()
export class PageInfo {
  @Field(() => String, { nullable: true }) endCursor!: string | null;
  @Field(() => Boolean) hasNextPage!: boolean;
}

@ArgsType()
export class PageArgs {
  @Field(() => Int, { nullable: true, defaultValue: DEFAULT_PAGE_SIZE })
  @IsOptional()
  @Min(1)
  @Max(LIMITS.pageSize)
  first?: number | null;

  @Field(() => String, { nullable: true, description: 'The endCursor of the page before' })
  after?: string | null;
}

@ArgsType()
export class SearchArgs extends PageArgs {
  @Field(() => String, { nullable: true })
  @IsOptional()
  @MaxLength(200)
  search?: string | null;
}

export interface Connection<T> {
  nodes: T[];
  pageInfo: PageInfo;
}

/** Declares the type `<name>Connection`. Call it once for each type of node. */
export function connectionType<T>(name: string, node: Type<T>): Type<Connection<T>> {
  @ObjectType(`${name}Connection`)
  class NodeConnection {
    @Field(() => [node]) nodes!: T[];
    @Field(() => PageInfo) pageInfo!: PageInfo;
  }
  return NodeConnection;
}

export function toConnection<T>({ nodes, endCursor, hasNextPage }: Page<T>): Connection<T> {
  return { nodes, pageInfo: { endCursor, hasNextPage } };
}

export interface CountedConnection<T> extends Connection<T> {
  readonly total: Promise<number>;
}

/** Like `connectionType`, with a `total`. */
export function countedConnectionType<T>(name: string, node: Type<T>): Type<CountedConnection<T>> {
  @ObjectType(`${name}Connection`)
  class NodeConnection {
    @Field(() => [node]) nodes!: T[];
    @Field(() => PageInfo) pageInfo!: PageInfo;
    @Field(() => Int, { description: 'On all of its pages' }) total!: Promise<number>;
  }
  return NodeConnection;
}

/** It counts only if the query asks for `total`. */
export function toCountedConnection<T>(page: Page<T>, count: () => Promise<number>): CountedConnection<T> {
  let total: Promise<number> | undefined;
  return {
    ...toConnection(page),
    get total(): Promise<number> {
      return (total ??= count());
    },
  };
}
