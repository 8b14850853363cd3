import { type Context, listAudit } from '@forge/services';
import { Args, ArgsType, Field, ID, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsDate, IsOptional } from 'class-validator';
import { type Connection, connectionType, SearchArgs, toConnection } from '../graphql/connection';
import { Ctx } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';

@ObjectType('AuditEntry')
class AuditEntryType {
  @Field(() => ID) id!: string;
  @Field(() => Date) createdAt!: Date;
  @Field(() => String, { description: 'Such as definition.updated' }) action!: string;
  @Field(() => ID, { nullable: true, description: 'Null when Forge itself acted' }) actorId!: string | null;
  @Field(() => String) actorName!: string;
  @Field(() => ID, { nullable: true }) apiKeyId!: string | null;
  @Field(() => String) subjectType!: string;
  @Field(() => ID) subjectId!: string;
  @Field(() => String) subjectName!: string;
  @Field(() => JsonScalar, { nullable: true }) details!: object | null;
}

const AuditEntryConnection = connectionType('AuditEntry', AuditEntryType);

@ArgsType()
class AuditArgs extends SearchArgs {
  @Field(() => String, { nullable: true, description: 'A whole action, or the part before its dot' })
  action?: string | null;
  @Field(() => ID, { nullable: true }) actorId?: string | null;
  @Field(() => String, { nullable: true }) subjectType?: string | null;
  @Field(() => ID, { nullable: true }) subjectId?: string | null;
  @Field(() => Date, { nullable: true }) @IsOptional() @IsDate() since?: Date | null;
  @Field(() => Date, { nullable: true }) @IsOptional() @IsDate() until?: Date | null;
}

@Resolver()
export class AuditResolver {
  @Query(() => AuditEntryConnection)
  async auditLog(@Ctx() ctx: Context, @Args() args: AuditArgs): Promise<Connection<AuditEntryType>> {
    return toConnection(await listAudit(ctx, args));
  }
}
