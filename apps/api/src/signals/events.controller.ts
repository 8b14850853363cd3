import { LIMITS } from '@forge/domain';
import { type EventAddress, receive, resolveEventAddress } from '@forge/services';
import { All, Controller, Inject, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { isPost, parseBody, readBytes } from '../http/body';
import { type ApiProcess, PROCESS } from '../process';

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
    if (!isPost(request)) {
      return void response
        .status(405)
        .set('Allow', 'POST, PUT')
        .json({ errors: [{ message: 'Send the event by POST.' }] });
    }
    const body = await parseBody(request, await readBytes(request, response, LIMITS.eventBytes, 'An event'));
    const signal = {
      name: address.name,
      body: body === undefined ? {} : body,
      idempotencyKey: request.get('idempotency-key'),
    };
    response.status(202).json(await receive(platform, runId, signal));
  }
}
