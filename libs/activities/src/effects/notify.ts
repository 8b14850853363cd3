import { hash } from 'node:crypto';
import { Declined, MailDeferred, NoAnswer, RequestRefused, ServerFault } from '@forge/clients';
import {
  type ChannelPost,
  type FailureCode,
  fillText,
  LIMITS,
  messageOf,
  redactorOf,
  type StepOf,
  ValueError,
} from '@forge/domain';
import { beginPost, Call, deferPost, endSend, type OpenSend } from '@forge/services';
import { updateRows } from '@forge/services/journal';
import { requireAllowed } from '../calls/connections';
import type { EffectHandler } from '../calls/effect-handler';
import { gateOf } from '../calls/gate';
import { commitThroughOutage } from '../calls/outage';
import { performOwnCall } from '../calls/own-call';
import type { Answer, Sender } from '../calls/sender';
import { failureOf, StepFailure } from '../failures';
import { openChannel } from '../notifications/channels';
import type { StepHandler } from '../work/step-handler';
import type { Work } from '../work/work';

export const notifyStep: StepHandler<StepOf<'notify'>, ChannelPost> = {
  prepare({ notify }, scope) {
    const text = fillText(notify.text, scope);
    if (text.length > LIMITS.notificationChars) {
      const [length, limit] = [text.length, LIMITS.notificationChars].map((n) => n.toLocaleString('en'));
      throw new ValueError(`The message has ${length} characters, and the limit is ${limit}`);
    }
    return { notify: { channel: notify.channel, text } };
  },

  perform: (work, _step, { notify }, granted) =>
    performOwnCall(work, (failed) => ({
      ...gateOf(work, { asks: false, readOnly: false, again: failed !== undefined }, granted),
      kind: 'tool',
      name: `Post to ${notify.channel}`,
      repeatable: false,
      request: { type: 'notify', notify },
    })),
};

export const notifyEffect: EffectHandler<'notify'> = { open: postSender };

/** The same for every send of a visit or item: a webhook's `webhook-id`, and its row in the channel's log. */
function postIdOf({ ref }: Work): string {
  const hex = hash('sha256', `post/${ref.runId}/${ref.visit}/${ref.item}`);
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

/** Sends a notify step's message, and keeps the channel's log of it. */
async function postSender(
  work: Work,
  call: Call,
  { notify: { channel: name, text } }: ChannelPost,
): Promise<Sender> {
  const { platform } = work.activity;
  const { run, pinned, definition } = work.plan;
  const channel = pinned.get('channel', name);
  await requireAllowed(work, channel, 'channel');
  const transmit = await openChannel(platform, run.workspaceId, channel.document).catch((error: unknown) => {
    throw error instanceof RequestRefused
      ? new StepFailure('not_allowed', `${call.name}: ${error.message}`)
      : error;
  });
  const message = { title: definition.title ?? definition.name, text, path: `/runs/${run.id}` };
  const post = { id: postIdOf(work), workspaceId: run.workspaceId, runId: run.id, message };

  return {
    redact: redactorOf([]),
    silence: 'channel_error',
    async send({ signal }) {
      const send = await commitThroughOutage(work, (tx) => beginPost(tx.manager, post, channel));
      try {
        await transmit(send, signal);
      } catch (error) {
        return answerOfFailure(work, call, send, error);
      }
      await writeLog(work, endSend(platform, send, 'sent'));
      return { text: '', structured: null };
    },
  };
}

async function answerOfFailure(work: Work, call: Call, send: OpenSend, error: unknown): Promise<Answer> {
  const { platform } = work.activity;
  if (!(error instanceof NoAnswer || error instanceof RequestRefused)) throw error;
  const failed = (code: FailureCode, inDoubt: boolean): Answer => ({
    failure: failureOf(code, `${call.name}: ${error.message}`),
    inDoubt,
  });

  const deferred = error instanceof MailDeferred ? error.addresses : send.deferred;
  if (error instanceof MailDeferred) {
    // The next try goes to the rest alone. A retry of the run would mail everyone again.
    await commitThroughOutage(work, async ({ manager }) => {
      await deferPost(manager, send.id, error.addresses);
      await updateRows(manager, Call, work.callKey(call.number), { inDoubt: true });
    });
  }
  const mayHaveArrived = error instanceof NoAnswer && error.sent;
  const mayPass = error instanceof NoAnswer && !error.sent;
  const status = mayHaveArrived ? 'unknown' : 'failed';
  await writeLog(work, endSend(platform, { ...send, deferred }, status, error.message, { quietly: mayPass }));

  if (error instanceof Declined) return failed('channel_error', false);
  if (error instanceof ServerFault) return failed('channel_error', true);
  if (error instanceof RequestRefused) return failed('not_allowed', true);
  throw error;
}

/** The call's own row is the record of what happened, so trouble with the log must not lose the answer. */
function writeLog({ activity, ref }: Work, written: Promise<void>): Promise<void> {
  return written.catch((error: unknown) =>
    activity.platform.log.warn({ runId: ref.runId }, `A channel's log was not written: ${messageOf(error)}`),
  );
}
