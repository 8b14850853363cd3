import { hash, timingSafeEqual } from 'node:crypto';
import { ForgeError } from '@forge/domain';
import { isLocalOnly } from '@forge/host';
import { readMetrics } from '@forge/services';
import { Controller, Get, Inject, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { type ApiProcess, PROCESS } from '../process';
import { credentialsOf } from './credentials';

/** A proxy on this machine makes every request look local, so one that was forwarded does not count. */
function isFromThisMachine({ socket, headers }: Request): boolean {
  const forwarded = headers['x-forwarded-for'] ?? headers.forwarded ?? headers['x-real-ip'];
  return /^(::1$|(::ffff:)?127\.)/.test(socket.remoteAddress ?? '') && forwarded === undefined;
}

@Controller()
export class MetricsController {
  constructor(@Inject(PROCESS) private readonly process: ApiProcess) {}

  @Get('metrics')
  async metrics(@Req() request: Request, @Res() response: Response): Promise<void> {
    const { platform } = this.process;
    const { metricsToken } = platform.settings;
    const { apiKey = '' } = credentialsOf(request, platform.settings);
    const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
    const allowed = metricsToken
      ? timingSafeEqual(digest(apiKey), digest(metricsToken))
      : isLocalOnly(platform.settings) && isFromThisMachine(request);
    if (!allowed)
      throw new ForgeError(
        'UNAUTHENTICATED',
        'Set FORGE_METRICS_TOKEN, and send it as "Authorization: Bearer".',
      );
    const text = await readMetrics(platform);
    response
      .set({ 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8', 'Cache-Control': 'no-store' })
      .send(text);
  }
}
