import { Column, CreateDateColumn, Entity, PrimaryGeneratedColumn, UpdateDateColumn } from 'typeorm';

@Entity('secrets')
export class Secret {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('text') name!: string;
  @Column('bytea') sealed!: Buffer;
  /** The only hosts that it may be sent to. Empty when it is not bound. */
  @Column('text', { array: true }) hosts!: string[];
  @Column('boolean') allowUntrusted!: boolean;
  @Column('uuid') updatedById!: string;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @UpdateDateColumn({ type: 'timestamptz' }) updatedAt!: Date;
}
