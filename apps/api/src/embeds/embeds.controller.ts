import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ForgeError, frameAncestorsOf, lookOf, PASS_HEADER, VISITOR_HEADER } from '@forge/domain';
import { assetPath } from '@forge/host';
import {
  admitVisitor,
  type Embed,
  followVisitorReply,
  leaveConversation,
  messageTooLong,
  openEmbed,
  passFor,
  readVisitorChat,
  sendAsVisitor,
  type VisitorCredentials,
} from '@forge/services';
import { Controller, Get, Inject, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { readJson } from '../http/body';
import { amendPolicy } from '../http/console';
import { STATUS } from '../http/error-filter';
import { beginStream, closing } from '../http/streams';
import { type ApiProcess, PROCESS } from '../process';

const MESSAGE = z.object({ text: z.string(), id: z.string().min(1).max(100) });

const builtFile = (name: string): Promise<string> => readFile(join(assetPath('console'), name), 'utf8');

/** Of the page that asks, as far as its browser says. */
function originOf(request: Request): string | undefined {
  return URL.parse(request.get('referer') ?? '')?.origin;
}

function credentialsOf(request: Request, key: string): VisitorCredentials {
  return { key, pass: request.get(PASS_HEADER) ?? '', token: request.get(VISITOR_HEADER) ?? '' };
}

function letFrame(response: Response, ancestors: string[]): void {
  amendPolicy(response, "frame-ancestors 'none'", `frame-ancestors ${ancestors.join(' ')}`);
  response.removeHeader('X-Frame-Options');
}

/** What a website's visitors reach. No session or API key counts here. */
@Controller('embed/:key')
export class EmbedsController {
  constructor(@Inject(PROCESS) private readonly process: ApiProcess) {}

  /** A page can withhold its address from this, but not from the frame. */
  @Get('loader.js')
  async loader(@Param('key') key: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    response.set({ 'Cross-Origin-Resource-Policy': 'cross-origin', 'Cache-Control': 'private, no-cache' });
    const { document } = await openEmbed(this.process.platform, key, originOf(request));
    const { title, color, ink, position } = lookOf(document);
    const given = {
      title,
      color,
      ink,
      position,
      url: `${this.process.platform.settings.publicUrl}/embed/${key}`,
    };
    response
      .type('js')
      .send(`((FORGE_EMBED)=>{${await builtFile('embed-loader.js')}})(${JSON.stringify(given)});`);
  }

  @Get()
  async frame(@Param('key') key: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    const { platform } = this.process;
    // The console may be open under another of this server's names.
    const isPreview =
      request.get('sec-fetch-site') === 'same-origin' ||
      URL.parse(originOf(request) ?? '')?.host === request.get('host');
    const origin = isPreview ? new URL(platform.settings.publicUrl).origin : (originOf(request) ?? '');
    response.set({ 'Cross-Origin-Resource-Policy': 'cross-origin', 'Cache-Control': 'no-store' });
    let embed: Embed;
    try {
      embed = await openEmbed(platform, key, origin);
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      // One fixed sentence, which any page may show.
      letFrame(response, ['*']);
      return void response.status(STATUS[error.code]).type('text').send(error.message);
    }
    letFrame(response, ["'self'", ...frameAncestorsOf(embed.document.sites)]);
    response
      .type('html')
      .send(
        (await builtFile('embed.html')).replace(
          'data-pass=""',
          `data-pass="${passFor(platform, embed, origin)}"`,
        ),
      );
  }

  @Get('chat')
  async chat(@Param('key') key: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    const { platform } = this.process;
    const visitor = await admitVisitor(platform, credentialsOf(request, key));
    response.set('Cache-Control', 'no-store').json(await readVisitorChat(platform, visitor));
  }

  @Post('messages')
  async send(@Param('key') key: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    const { platform } = this.process;
    const visitor = await admitVisitor(platform, credentialsOf(request, key));
    await readJson(request, response, false).catch((error: ForgeError) => {
      throw error.code === 'TOO_LARGE' ? messageTooLong(visitor) : error;
    });
    const { data: message } = MESSAGE.safeParse(request.body);
    if (!message) throw new ForgeError('BAD_INPUT', 'Send {"text", "id"} as JSON.');
    response.status(202).json({ id: await sendAsVisitor(platform, visitor, message) });
  }

  @Post('leave')
  async leave(@Param('key') key: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    const { platform } = this.process;
    await leaveConversation(platform, await admitVisitor(platform, credentialsOf(request, key)));
    response.status(204).end();
  }

  /** A line of JSON for each change. If it ends before the reply has, asking for the chat says why. */
  @Get('replies/:id')
  async reply(
    @Param() { key, id }: { key: string; id: string },
    @Req() request: Request,
    @Res() response: Response,
  ): Promise<void> {
    const changes = await followVisitorReply(
      this.process.platform,
      credentialsOf(request, key),
      id,
      closing(response, this.process.draining),
    );
    beginStream(response, 'application/x-ndjson');
    try {
      for await (const change of changes) response.write(`${JSON.stringify(change)}\n`);
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
    }
    response.end();
  }
}
