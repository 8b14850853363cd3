import { ForgeError } from '@forge/domain';
import {
  type CompletionRequest,
  type Context,
  listStartable,
  type Run,
  startCompletion,
  type StoredDefinition,
} from '@forge/services';
import { All, Controller, Get, HttpCode, Inject, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import type { ApiRequest } from '../graphql/request';
import { readJson } from '../http/body';
import { openRequest } from '../http/credentials';
import { closing } from '../http/streams';
import { type ApiProcess, PROCESS } from '../process';
import { secondsOf } from './answer';
import type { Asked } from './asked';
import { readChat } from './chat';
import { afterAcceptance, sendError } from './errors';
import { readResponses } from './responses';

function modelOf({ name, createdAt }: StoredDefinition): object {
  return { id: name, object: 'model', created: secondsOf(createdAt), owned_by: 'forge' };
}

async function start(ctx: Context, request: CompletionRequest): Promise<Run> {
  let committing = false;
  return startCompletion(ctx, request, () => (committing = true)).catch((thrown: unknown) => {
    // A commit that fails may have gone through all the same.
    throw committing ? afterAcceptance(thrown, ctx.log) : thrown;
  });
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

  @Post('chat/completions')
  @HttpCode(200)
  chat(@Req() request: Request, @Res() response: Response): Promise<void> {
    return this.answer(request, response, readChat);
  }

  @Post('responses')
  @HttpCode(200)
  responses(@Req() request: Request, @Res() response: Response): Promise<void> {
    return this.answer(request, response, readResponses);
  }

  @All('*rest')
  unknown(@Res() response: Response): void {
    const message = 'Forge serves GET /v1/models, POST /v1/chat/completions and POST /v1/responses.';
    response
      .status(404)
      .json({ error: { message, type: 'invalid_request_error', param: null, code: 'unknown_url' } });
  }

  /** The run goes on if the client leaves. */
  private answer(
    request: Request,
    response: Response,
    read: (body: unknown, ctx: Context) => Asked | Promise<Asked>,
  ): Promise<void> {
    return this.serve(request, response, async ({ context, refresh }) => {
      await readJson(request, response, true);
      const asked = await read(request.body, context);
      const run = await start(context, { ...asked.request, idempotencyKey: request.get('idempotency-key') });
      response.set('X-Forge-Run-Id', run.id);
      const follower = { context, refresh, signal: closing(response, this.process.stopping) };
      const answering = { response, follower, run };
      await asked.reply(answering).catch((thrown: unknown) => {
        const error = afterAcceptance(thrown, context.log);
        if (!response.headersSent) throw error;
        asked.breakOff(answering, error.body);
      });
    });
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
