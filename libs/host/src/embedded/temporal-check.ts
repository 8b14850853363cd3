import type { Settings } from '../settings/settings';
import { temporalConnectionOptions } from '../settings/temporal-connection';

type Target = Omit<Settings['temporal'], 'taskQueue'>;

/** Why this server's namespace cannot be used just now, or undefined if it can. */
export async function temporalFault(temporal: Target): Promise<string | undefined> {
  const { Connection } = await import('@temporalio/client');
  // No interceptors means no retries: the caller decides how long to wait.
  const connection = Connection.lazy({ ...temporalConnectionOptions({ temporal }), interceptors: [] });
  try {
    await connection.withDeadline(Date.now() + 5000, () =>
      connection.workflowService.describeNamespace({ namespace: temporal.namespace }),
    );
    return undefined;
  } catch (error) {
    return (error as Error).message;
  } finally {
    await connection.close();
  }
}
