import type { Context } from '../platform/platform';
import { Registry } from '../platform/registry';

/** Called once a person has left the actor's workspace, and with nobody named before the workspace is deleted. */
export type DepartureHandler = (ctx: Context, userId: string | null) => Promise<void>;

export const departureHandlers = new Registry<DepartureHandler[]>('handlers of departures');

export const announceDeparture: DepartureHandler = async (ctx, userId) => {
  for (const handle of departureHandlers.get()) await handle(ctx, userId);
};

/** Called once someone in the actor's workspace has been given another role. */
export type RoleChangeHandler = (ctx: Context) => Promise<void>;

export const roleChangeHandlers = new Registry<RoleChangeHandler[]>('handlers of changes of role');

export const announceRoleChange: RoleChangeHandler = async (ctx) => {
  for (const handle of roleChangeHandlers.get()) await handle(ctx);
};
