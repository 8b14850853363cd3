import { parse as parseForm } from 'node:querystring';
import { ForgeError, type Json, LIMITS, parseJsonText } from '@forge/domain';
import { type EventAddress, eventTooLarge, receive, resolveEventAddress } from '@forge/services';
import { All, Controller, Inject, Param, Req, Res } from '@nestjs/common';
import { type Request, type Response, text } from 'express';
import { type ApiProcess, PROCESS } from '../http/status.controller';

const readText = text({ type: () => true, limit: LIMITS.eventBytes });

@Controller('hooks/events')
export class EventsController {
  constructor(@Inject(PROCESS) private readonly process: ApiProcess) {}

  @All(':firstTryId/:name/:token')
  async post(
    @Param() { token, ...address }: EventAddress & { token: string },
    @Req() request: Request,
    @Res() response: Response,
  ): Promise<void> {
    const { platform } = this.process;
    // Before the body is read, so that only someone with the address can make the server hold a large one.
    const runId = await resolveEventAddress(platform, address, token);
    // Link previews and mail scanners follow addresses, and must not answer for anyone.
    if (request.method !== 'POST' && request.method !== 'PUT') {
      return void response
        .status(405)
        .set('Allow', 'POST, PUT')
        .json({ errors: [{ message: 'Send the event by POST.' }] });
    }
    const signal = {
      name: address.name,
      body: await readBody(request, response),
      idempotencyKey: request.get('idempotency-key'),
    };
    response.status(202).json(await receive(platform, runId, signal));
  }
}

/** JSON whatever its Content-Type, as curl labels it a form by default. Else a form's fields, else text. */
async function readBody(request: Request, response: Response): Promise<Json> {
  const error = await new Promise<{ type?: string } | undefined>((resolve) =>
    readText(request, response, resolve as () => void),
  );
  if (error)
    throw error.type === 'entity.too.large'
      ? eventTooLarge()
      : new ForgeError('BAD_INPUT', 'The body cannot be read as text.');
  const body = typeof request.body === 'string' ? request.body : '';
  if (body.trim() === '') return {};
  const parsed = parseJsonText(body);
  if (parsed !== undefined) return parsed;
  if (request.is(['json', '+json'])) {
    throw new ForgeError(
      'BAD_INPUT',
      `The body is not valid JSON, or nests deeper than ${LIMITS.valueDepth} levels.`,
    );
  }
  return request.is('urlencoded') ? ({ ...parseForm(body, '&', '=', { maxKeys: 0 }) } as Json) : body;
}
