import type { ChannelPost } from '@forge/domain';
import { type Call, postToChannel, readServerAccess, type RunTransaction, updateCall } from '@forge/services';
import { StepFailure } from '../failures';
import type { Work } from '../visit/work';

/** Hands a notify step's message over to a workflow of its own, in the transaction that records the call as done. */
export async function postMessage(
  tx: RunTransaction,
  work: Work,
  call: Call,
  { channel: name, text }: ChannelPost,
): Promise<Call> {
  const { run, pinned, definition } = work.plan;
  const channel = pinned.get('channel', name);
  const access = await readServerAccess(tx.manager, run, channel, work.vouchers);
  if (!access) throw new StepFailure('not_allowed', `The channel ${name} has been deleted.`);
  if (!access.allowsUntrusted && !(work.trusted && access.stillTrusted)) {
    const message = `The channel ${name} is not allowed in untrusted runs. An admin can trust the definition, or set allowUntrusted on the channel.`;
    throw new StepFailure('not_allowed', message);
  }
  const message = { title: definition.title ?? definition.name, text, path: `/runs/${run.id}` };
  tx.posted.push(
    await postToChannel(
      tx.manager,
      { workspaceId: run.workspaceId, event: 'post', runId: run.id, message },
      channel,
    ),
  );
  return updateCall(tx, call, { status: 'succeeded', result: { text: '', structured: null } });
}
