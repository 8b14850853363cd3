import { Column, CreateDateColumn, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

export const NOTICE_EVENTS = [
  'waiting',
  'escalated',
  'nextQuestion',
  'reminder',
  'standIn',
  'failed',
  'failedAgain',
  'finished',
  'notStarted',
  'missed',
  'triggerPaused',
  'undelivered',
  'reconnect',
  'assigned',
  'unfinished',
  'handedOver',
  'keyExpiring',
  'budget',
  'post',
  'test',
] as const;
export type NoticeEvent = (typeof NOTICE_EVENTS)[number];

/** All of it is plain text. */
export interface NoticeMessage {
  title: string;
  text: string;
  /** The page of the console that it is about. */
  path: string;
}

/** Something to tell. Its id is its workflow's. */
@Entity('notices')
export class Notice {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('text') event!: NoticeEvent;
  @Column('uuid', { nullable: true }) runId!: string | null;
  @Column('uuid', { nullable: true }) approvalId!: string | null;
  @Column('uuid', { nullable: true }) triggerId!: string | null;
  @Column('uuid', { nullable: true }) issueId!: string | null;
  /** Whom an issue was assigned to, who took over from a leaver, who is to stand in, or whose key is about to expire. */
  @Column('uuid', { nullable: true }) recipientId!: string | null;
  /** When the last of the questions that it tells of was closed. */
  @Column('timestamptz', { nullable: true }) closedAt!: Date | null;
  /** What its message cannot be worked out without. */
  @Column('json', { nullable: true }) detail!: string | null;
  /** Written together with its notifications and sends, and null until then. */
  @Column('json', { nullable: true }) message!: NoticeMessage | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}

/** A notice in one person's console. */
@Entity('notifications')
export class Notification {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') noticeId!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid') userId!: string;
  @Column('timestamptz', { nullable: true }) readAt!: Date | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}

/** `unknown` left, may have arrived, and is not sent again. */
export const SEND_STATUSES = ['pending', 'sending', 'sent', 'failed', 'unknown'] as const;
export type SendStatus = (typeof SEND_STATUSES)[number];

/** A notice on its way to a channel, to one person's mailbox or, with both set, to one person through a Slack app. */
@Entity('notice_sends')
export class NoticeSend {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') noticeId!: string;
  @Column('uuid', { nullable: true }) userId!: string | null;
  @Column('uuid', { nullable: true }) channelId!: string | null;
  @Column('uuid', { nullable: true }) channelVersionId!: string | null;
  @Column('text') status!: SendStatus;
  @Column('integer') attempts!: number;
  /** The addresses that a mail has yet to reach, once it has reached others. */
  @Column('text', { array: true, nullable: true }) deferred!: string[] | null;
  /** Of its latest attempt. */
  @Column('json', { nullable: true }) error!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
}
