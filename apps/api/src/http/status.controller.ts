import { definitionJsonSchema } from '@forge/domain';
import { checkReadiness, type Platform } from '@forge/services';
import { Controller, Get, Header, Inject, Res } from '@nestjs/common';
import type { Response } from 'express';

export const PROCESS = Symbol('process');

export interface ApiProcess {
  platform: Platform;
  /** Whether the first-start work, which waits for the migrations, is done. */
  bootstrapped: boolean;
  /** Aborts when the process is asked to stop, so that replies which wait for a run can end. */
  stopping: AbortSignal;
}

@Controller()
export class StatusController {
  constructor(@Inject(PROCESS) private readonly process: ApiProcess) {}

  @Get('healthz')
  @Header('Cache-Control', 'no-store')
  health(): { status: string } {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Header('Cache-Control', 'no-store')
  async ready(@Res() response: Response): Promise<void> {
    const found = await checkReadiness(this.process.platform);
    const checks = { ...found, migrations: found.migrations && this.process.bootstrapped };
    const ready = Object.values(checks).every(Boolean) && !this.process.stopping.aborted;
    response.status(ready ? 200 : 503).json({ status: ready ? 'ok' : 'unavailable', checks });
  }

  /** Public, and readable from any origin, as editors fetch it. */
  @Get('schema.json')
  @Header('Access-Control-Allow-Origin', '*')
  schema(): object {
    return definitionJsonSchema();
  }
}
