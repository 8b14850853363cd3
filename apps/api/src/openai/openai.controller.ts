import { ForgeError } from '@forge/domain';
import { followReply, listStartable, startCompletion, type StoredDefinition } from '@forge/services';
import { All, Controller, Get, Inject, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import type { ApiRequest } from '../graphql/request';
import { readJson } from '../http/body';
import { openRequest } from '../http/credentials';
import { closing } from '../http/streams';
import { type ApiProcess, PROCESS } from '../process';
import { sendCompletion, streamCompletion } from './answer';
import { sendError } from './errors';
import { readChatRequest } from './request';

function modelOf({ name, createdAt }: StoredDefinition): object {
  return { id: name, object: 'model', created: Math.floor(createdAt.getTime() / 1000), owned_by: 'forge' };
}

/** Agents and workflows as OpenAI's chat models. */
@Controller('v1')
export class OpenAiController {
  constructor(@Inject(PROCESS) private readonly process: ApiProcess) {}

  @Get('models')
  models(@Req() request: Request, @Res() response: Response): Promise<void> {
    return this.serve(request, response, async ({ context }) => {
      response.json({ object: 'list', data: (await listStartable(context)).map(modelOf) });
    });
  }

  @Get('models/:name')
  model(@Param('name') name: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    return this.serve(request, response, async ({ context }) => {
      const found = (await listStartable(context)).find((each) => each.name === name);
      if (!found)
        throw new ForgeError('NOT_FOUND', 'There is no such agent or workflow that this key can run.');
      response.json(modelOf(found));
    });
  }

  /** The run goes on if the client leaves. */
  @Post('chat/completions')
  complete(@Req() message: Request, @Res() response: Response): Promise<void> {
    return this.serve(message, response, async ({ context, refresh }) => {
      await readJson(message, response, true);
      const request = readChatRequest(message.body, message.get('idempotency-key'));
      const run = await startCompletion(context, request);
      response.set('X-Forge-Run-Id', run.id);
      const signal = closing(response, this.process.stopping);
      const replies = await followReply({ context, refresh, signal }, run.id);
      await (request.stream ? streamCompletion : sendCompletion)(response, {
        run,
        request,
        replies,
        publicUrl: context.settings.publicUrl,
      });
    });
  }

  @All('*rest')
  unknown(@Res() response: Response): void {
    const message = 'Forge serves GET /v1/models and POST /v1/chat/completions.';
    response
      .status(404)
      .json({ error: { message, type: 'invalid_request_error', param: null, code: 'unknown_url' } });
  }

  private async serve(
    request: Request,
    response: Response,
    answer: (opened: ApiRequest) => Promise<void>,
  ): Promise<void> {
    const { platform } = this.process;
    response.set('Cache-Control', 'no-store');
    try {
      await answer(await openRequest(platform, request, { response }));
    } catch (error) {
      sendError(response, error, platform.log);
    }
  }
}
