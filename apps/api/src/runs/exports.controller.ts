import { pipeline } from 'node:stream/promises';
import { filterOfParams, ForgeError } from '@forge/domain';
import { exportRuns } from '@forge/services';
import { Controller, Get, Inject, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { openRequest } from '../http/credentials';
import { type ApiProcess, PROCESS } from '../process';

function paramsOf({ originalUrl }: Request): Record<string, string> {
  const given = [...new URLSearchParams(/\?(.*)/.exec(originalUrl)?.[1])];
  const params = Object.fromEntries(given);
  if (Object.keys(params).length === given.length) return params;
  throw new ForgeError('BAD_INPUT', 'Give each filter once. Write several values as status=failed,rejected.');
}

@Controller('exports')
export class ExportsController {
  constructor(@Inject(PROCESS) private readonly process: ApiProcess) {}

  /** A failure on the way breaks the connection, so that part of a file is never taken for all of it. */
  @Get('runs.csv')
  async runs(@Req() request: Request, @Res() response: Response): Promise<void> {
    const { context } = await openRequest(this.process.platform, request, { response });
    const pieces = await exportRuns(context, filterOfParams(paramsOf(request)));
    response.attachment('runs.csv').set('Cache-Control', 'no-store');
    await pipeline(pieces, response);
  }
}
