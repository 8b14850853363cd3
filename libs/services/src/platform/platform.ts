import type { Role } from '@forge/domain';
import type { Logger, Settings } from '@forge/host';
import type { Client } from '@temporalio/client';
import type { DataSource } from 'typeorm';
import type { Wakeups } from './wakeups';

/** What every use case runs on. One for each process. */
export interface Platform {
  db: DataSource;
  temporal: Client;
  wakeups: Wakeups;
  settings: Settings;
  log: Logger;
}

/** A person in a workspace, at the role that this request may use. */
export interface Actor {
  userId: string;
  name: string;
  email: string | null;
  workspaceId: string;
  role: Role;
  isOperator: boolean;
  apiKeyId: string | null;
  /** The agent that acts for the person, by a key that is tied to it or by a tool. `name` is then the agent's. */
  agent?: { id: string; name: string };
  /** Others will see what it reads, so the person's conversations do not exist for it. */
  inPublic?: boolean;
}

export interface Context extends Platform {
  actor: Actor;
}
