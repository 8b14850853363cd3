import { listFiles, type RunFile, type RunHead } from '@forge/services';
import { Field, ID, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Request } from '../graphql/request';
import { RunType } from '../runs/types';

const loadFiles = defineBatch(listFiles);

@ObjectType('RunFile')
class RunFileType implements RunFile {
  @Field(() => ID) id!: string;
  @Field(() => ID, { description: 'The run that made it' }) runId!: string;
  @Field(() => Int) visit!: number;
  @Field(() => String, { description: 'Unique within the run that made it' }) name!: string;
  @Field(() => String) mediaType!: string;
  @Field(() => Int, { description: 'In bytes' }) size!: number;
  @Field(() => String, { description: 'Where to download it from this server, with the same key or session' })
  path!: string;
  @Field(() => Date) createdAt!: Date;
}

@Resolver(() => RunType)
export class FilesResolver {
  @ResolveField(() => [RunFileType], { description: 'With those of the runs under it, oldest first' })
  async files(@Request() request: ApiRequest, @Parent() run: RunHead): Promise<RunFileType[]> {
    return (await loadFiles(request, { runId: run.id })).map((file) => ({
      ...file,
      path: `/files/${file.id}`,
    }));
  }
}
