import { checkConnection } from './activities';

/** Tries a model or an MCP server from a worker. The result is in Postgres. */
export async function check(ref: Parameters<typeof checkConnection>[0]): Promise<void> {
  await checkConnection(ref);
}
