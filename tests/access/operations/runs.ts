import { apply, workflow } from '../../definitions/helpers';
import { until } from '../../support/until';
import { MARK, type Operations, type Scene, shared } from './table';

const ASK = [
  { id: 'ask', approval: { approvers: ['member'], message: MARK } },
  { id: 'rest', wait: { event: 'go' } },
];

const runnable = shared(async ({ stack, people, unique }) => {
  const name = unique(MARK);
  await apply(stack, [workflow(name, { steps: ASK })], { key: people.builder.key });
  return { name };
});

/** The caller's own, unless they may not start one. */
function asCaller({ caller, people }: Scene) {
  return { key: caller === people.viewer ? people.member.key : caller.key };
}

async function run(scene: Scene): Promise<{ id: string }> {
  const query = 'mutation ($name: String!) { startRun(name: $name) { id } }';
  return (await scene.stack.gql(query, await runnable(scene), asCaller(scene))).startRun;
}

async function cancelledRun(scene: Scene) {
  const started = await run(scene);
  await scene.stack.gql('mutation ($id: ID!) { cancelRun(id: $id) { id } }', started);
  return started;
}

async function approval(scene: Scene): Promise<{ id: string }> {
  const started = await run(scene);
  const query = 'query ($id: ID) { approvals(runId: $id) { nodes { id } } }';
  return until(async () => (await scene.stack.gql(query, started)).approvals.nodes[0]);
}

async function conversation(scene: Scene) {
  const query = `mutation ($name: String!) { sendMessage(name: $name, message: "${MARK}") { id: conversationId } }`;
  return (await scene.stack.gql(query, await runnable(scene), asCaller(scene))).sendMessage;
}

/** For a list, which must not show it to another workspace. */
function after(make: (scene: Scene) => Promise<unknown>) {
  return shared((scene) => make(scene).then(() => ({})));
}

const aRun = shared(run);

/** The caller's own. Nothing matches, so starting it spoils no other scene. */
async function bulkPreview(scene: Scene): Promise<{ id: string }> {
  const query = `mutation { previewBulk(action: retry, filter: { error: "${MARK}" }) { id } }`;
  return (await scene.stack.gql(query, {}, asCaller(scene))).previewBulk;
}

export const runOperations: Operations = {
  runs: { allowed: 'viewer', forLimitedKeys: true, args: after(aRun) },
  failures: { allowed: 'viewer', forLimitedKeys: true },
  indexingOldRuns: { allowed: 'viewer', forLimitedKeys: true },
  run: { allowed: 'viewer', forLimitedKeys: true, targeted: true, args: aRun },
  runLog: { allowed: 'viewer', forLimitedKeys: true, targeted: true, args: aRun },
  runEvents: { allowed: 'viewer', forLimitedKeys: true, targeted: true, args: aRun },
  runEnded: { allowed: 'viewer', forLimitedKeys: true, targeted: true, args: shared(cancelledRun) },
  runsChanged: { allowed: 'viewer', forLimitedKeys: true },
  startRun: { allowed: 'member', forLimitedKeys: true, targeted: true, args: runnable },
  tryStep: {
    allowed: 'builder',
    targeted: true,
    args: async (scene) => ({ ...(await runnable(scene)), stepId: 'rest' }),
  },
  cancelRun: { allowed: 'member', forLimitedKeys: true, targeted: true, args: run },
  signalRun: {
    allowed: 'member',
    forLimitedKeys: true,
    targeted: true,
    args: async (scene) => ({ ...(await run(scene)), event: 'go' }),
  },
  retryPlan: { allowed: 'member', forLimitedKeys: true, targeted: true, args: cancelledRun },
  retryRun: { allowed: 'member', forLimitedKeys: true, targeted: true, args: cancelledRun },
  previewBulk: { allowed: 'member', args: () => ({ action: 'cancel' }) },
  startBulk: { allowed: 'member', targeted: true, args: bulkPreview },
  stopBulk: { allowed: 'member', targeted: true, args: bulkPreview },
  bulkOperation: { allowed: 'member', targeted: true, hidden: true, args: bulkPreview },
  bulkOperations: { allowed: 'viewer' },

  approvals: { allowed: 'viewer', args: after(approval) },
  approval: { allowed: 'viewer', targeted: true, args: shared(approval) },
  decideApprovals: {
    allowed: 'member',
    args: async (scene) => ({ approvals: [await approval(scene)], decision: 'reject' }),
  },
  // Its approval is of another kind, which only those who get as far as seeing it are told.
  unknownOutcomesLike: { allowed: 'viewer', targeted: true, endsWith: 'BAD_INPUT', args: shared(approval) },
  answerUnknownOutcomes: {
    allowed: 'member',
    targeted: true,
    endsWith: 'BAD_INPUT',
    args: shared(async (scene) => ({ ids: [(await approval(scene)).id], decision: 'reject' })),
  },
  inboxCount: { allowed: 'viewer' },
  approvalsChanged: { allowed: 'viewer' },
  reassignApproval: {
    allowed: 'member',
    targeted: true,
    // To whom it has already, which takes the same right and leaves it for the next caller.
    args: shared(async (scene) => ({ ...(await approval(scene)), to: ['member'] })),
  },
  decideApproval: {
    allowed: 'member',
    targeted: true,
    args: async (scene) => ({ ...(await approval(scene)), decision: 'approve' }),
  },

  conversations: { allowed: 'viewer', forLimitedKeys: true, args: after(conversation) },
  conversation: { allowed: 'member', forLimitedKeys: true, targeted: true, hidden: true, args: conversation },
  sendMessage: {
    allowed: 'member',
    forLimitedKeys: true,
    targeted: true,
    args: async (scene) => ({ ...(await runnable(scene)), message: 'hi' }),
  },

  forgeChoices: { allowed: 'viewer' },
  sendInForge: {
    allowed: 'member',
    targeted: true,
    args: async (scene) => ({ ...(await runnable(scene)), message: 'hi' }),
  },

  memory: { allowed: 'viewer', targeted: true, args: runnable },
  saveMemory: {
    allowed: 'builder',
    targeted: true,
    args: async (scene) => ({ ...(await runnable(scene)), text: MARK }),
  },
};
