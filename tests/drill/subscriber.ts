import { overWebsocket } from '../support/websocket';
import type { Client } from './client';
import type { Watch } from './evidence';

export const EVENT = 'seq type status stepId visit item call kind approvalId text';

const FOLLOW = `subscription ($id: ID!, $after: String) {
  runEvents(id: $id, after: $after) { cursor ended events { ${EVENT} } } }`;
/** It changes replica unprompted this often, so that resuming is tried even where no API dies. */
const BATCHES_A_CONNECTION = 4;

/** Follows a run to its end, and writes down each event as it came, repeats and all. */
export async function follow(client: Client, watch: Watch): Promise<void> {
  let after: string | undefined;
  let url: string | undefined;
  while (!watch.sawEnd) {
    url = client.replica(url);
    let batches = 0;
    try {
      for await (const data of overWebsocket(FOLLOW, { id: watch.runId, after }, { url, key: client.key })) {
        if (batches++ === 0) watch.connections++;
        watch.events.push(...data.runEvents.events);
        watch.sawEnd = data.runEvents.ended;
        after = data.runEvents.cursor;
        if (batches === BATCHES_A_CONNECTION) break;
      }
    } catch {
      // Whatever broke the connection, the checker asks only that the subscriber got everything in the end.
      await client.pause(500);
    }
  }
}
