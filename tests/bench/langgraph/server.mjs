// Runs a graph of model calls for each request, with a checkpoint in Postgres before each next step.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { ask } from '../ask.mjs';

const [port, steps] = process.argv.slice(2).map(Number);

const checkpointer = PostgresSaver.fromConnString(process.env.DATABASE_URL);
await checkpointer.setup();

const plan = new StateGraph(Annotation.Root({ previous: Annotation }));
for (let step = 1; step <= steps; step++) {
  plan.addNode(`step-${step}`, async ({ previous }) => ({
    previous: await ask('langgraph', `Step ${step}: ${previous}`),
  }));
  plan.addEdge(step === 1 ? START : `step-${step - 1}`, `step-${step}`);
}
const graph = plan.addEdge(`step-${steps}`, END).compile({ checkpointer });

createServer(async (_request, response) => {
  const options = { configurable: { thread_id: randomUUID() }, durability: 'sync' };
  response.end((await graph.invoke({ previous: 'begin' }, options)).previous);
}).listen(port, '127.0.0.1', () => console.log('listening'));
