import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

/** Its messages are its runs: each has the person's words as its input and the reply as its output. */
@Entity('conversations')
export class Conversation {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid') definitionId!: string;
  @Column('uuid') userId!: string;
  @Column('json') title!: string;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
