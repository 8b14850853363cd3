import { createHash } from 'node:crypto';
import {
  describeFailure,
  type HttpResponse,
  isTextType,
  mediaTypeOf,
  RequestRefused,
  sendHttp,
  textOfBody,
} from '@forge/clients';
import {
  describeRequest,
  type HttpRequest,
  type Json,
  LIMITS,
  matchesHost,
  parseJsonText,
  redactorOf,
  type SecretRef,
  withQuery,
} from '@forge/domain';
import { isStillTrusted, openSecrets } from '@forge/services';
import { failureOf, StepFailure } from '../failures';
import type { Work } from '../visit/work';
import type { Answer, Sender } from './sender';

/** The same for every send of a visit or item, through crashes and retries, and for nothing else. */
function idempotencyKeyOf({ ref }: Work): string {
  return createHash('sha256').update(`${ref.runId}/${ref.visit}/${ref.item}`).digest('hex').slice(0, 32);
}

export async function httpSender(work: Work, request: HttpRequest): Promise<Sender> {
  const { platform } = work.scope;
  const { run, pinned, definition } = work.plan;
  const entries = Object.entries(request.headers);
  const plain = entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const secret = entries.filter((entry): entry is [string, SecretRef] => typeof entry[1] !== 'string');
  const inQuery = Object.entries(request.secretQuery ?? {});

  const names = [...secret, ...inQuery].map(([, ref]) => ref.secret);
  const trusted =
    names.length > 0 &&
    work.trusted &&
    (await isStillTrusted(work.db, run, pinned.agentOf(definition, work.step)));
  const url = new URL(request.url);
  const secrets = await openSecrets(platform, run.workspaceId, names, {
    trusted,
    host: url.host,
    mustBeBound: true,
  });
  const redact = redactorOf([...secrets.values()].map(({ value }) => value));
  const reveal = (refs: [string, SecretRef][]): Record<string, string> =>
    Object.fromEntries(
      refs.map(([name, ref]) => [name, `${ref.prefix ?? ''}${secrets.get(ref.secret)?.value}`]),
    );
  const goesTo = ({ secret: name }: SecretRef, { host }: URL): boolean =>
    secrets.get(name)?.hosts.some((pattern) => matchesHost(pattern, host)) ?? false;

  const unsendable = Object.entries(reveal(secret)).find(([, value]) => /[^\x20-\x7e]/.test(value));
  if (unsendable) {
    throw new StepFailure(
      'bad_value',
      `The secret for the header ${unsendable[0]} has a line break or another character that a header cannot hold.`,
    );
  }

  return {
    redact,
    silence: 'http_error',
    async send({ signal, extraMs }) {
      const failed = (code: 'http_error' | 'not_allowed', why: string): Answer => ({
        failure: failureOf(code, `${describeRequest(request)}: ${why}`),
      });
      try {
        const reply = await sendHttp({
          method: request.method,
          url: withQuery(url, reveal(inQuery)),
          headers: { 'idempotency-key': idempotencyKeyOf(work), ...Object.fromEntries(plain) },
          body: request.body,
          secretsFor: (next) => reveal(secret.filter(([, ref]) => goesTo(ref, next))),
          redact: (text) => redact.text(text),
          allowed: platform.settings.outboundAllow,
          timeoutMs: LIMITS.httpRequestMs + extraMs,
          signal,
        });
        return reply.status < 400
          ? answerOf(reply)
          : failed(
              'http_error',
              describeFailure(reply, (text) => redact.text(text)),
            );
      } catch (error) {
        if (!(error instanceof RequestRefused)) throw error;
        return failed('not_allowed', error.message);
      }
    },
  };
}

/** A body that is not text becomes a run file. */
function answerOf(reply: HttpResponse): Answer {
  const { status, url, body: content } = reply;
  const mediaType = mediaTypeOf(reply);
  if (content.length > 0 && !isTextType(mediaType)) {
    return {
      text: '',
      structured: { status, body: null },
      files: [{ name: url.pathname, mediaType, content }],
    };
  }
  const text = textOfBody(reply);
  const isJson = mediaType.endsWith('json') || /^\s*[[{]/.test(text);
  const parsed: Json | undefined = isJson ? parseJsonText(text) : undefined;
  return { text: '', structured: { status, body: parsed === undefined ? text : parsed } };
}
