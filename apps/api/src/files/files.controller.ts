import {
  authenticate,
  contextOf,
  getFile,
  notFound,
  requireIdentity,
  workspaceOfFile,
} from '@forge/services';
import { Controller, Get, Inject, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { credentialsOf } from '../http/credentials';
import { type ApiProcess, PROCESS } from '../process';

/** The console shows these in an `img`, where an SVG runs no script and loads nothing. */
const IMAGE = /^image\/(png|jpeg|gif|webp|avif|svg\+xml)$/;

@Controller('files')
export class FilesController {
  constructor(@Inject(PROCESS) private readonly process: ApiProcess) {}

  @Get(':id')
  async download(@Param('id') id: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    const { platform } = this.process;
    const workspaceId = await workspaceOfFile(platform, id);
    const identity = await authenticate(platform, {
      ...credentialsOf(request, platform.settings),
      workspaceId,
    });
    const caller = { ...platform, identity, address: request.ip ?? 'unknown' };
    if (!requireIdentity(caller).actor) throw notFound('file');
    const { name, mediaType, content } = await getFile(contextOf(caller), id);

    // Whatever a tool or a model wrote, it is never a page, a script or a style of this origin.
    response.attachment(name).set({
      'Content-Type': IMAGE.test(mediaType) ? mediaType : 'application/octet-stream',
      'Content-Security-Policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
      'Cache-Control': 'private, no-cache',
    });
    response.send(content);
  }
}
