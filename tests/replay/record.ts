import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { portableHistory } from '../support/history';
import { until } from '../support/until';
import { World } from '../support/world';
import { scenarios, sceneOptions } from './scenarios';

const FOLDER = join(__dirname, 'histories');

/** Saves the executions of each scenario that has none yet. A saved history is never replaced. */
async function record(world: World, name: string): Promise<void> {
  const s = await world.scene(sceneOptions);
  const id = await scenarios[name]!(s, world);
  const { workflow } = world.stack.temporal;
  const { raw } = await until(() =>
    workflow
      .getHandle(id)
      .describe()
      .then(
        (found) => found.closeTime && found,
        () => undefined,
      ),
  );

  let runId = raw.workflowExecutionInfo?.firstRunId;
  for (let part = 1; runId; part++) {
    const history = await workflow.getHandle(id, runId).fetchHistory();
    const text = JSON.stringify(portableHistory(history));
    writeFileSync(join(FOLDER, `${name}-${part}.json.gz`), gzipSync(text));
    runId = history.events?.at(-1)?.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  }
  console.log(`Recorded ${name}`);
}

async function main(): Promise<void> {
  const saved = readdirSync(FOLDER);
  const world = new World();
  try {
    await world.open({});
    for (const name of Object.keys(scenarios))
      if (!saved.includes(`${name}-1.json.gz`)) await record(world, name);
  } finally {
    await world.close();
  }
}

void main();
