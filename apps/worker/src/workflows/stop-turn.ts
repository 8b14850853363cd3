import { tryToStopTurn } from './activities';

/** A workflow of its own, so that a run ends at once however long its runtime takes to hear of it. */
export async function stopTurn(turnId: string): Promise<void> {
  await tryToStopTurn(turnId);
}
