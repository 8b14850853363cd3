import { definitionJsonSchema } from '@forge/domain';
import { checkReadiness } from '@forge/services';
import { Controller, Get, Header, Inject, Res } from '@nestjs/common';
import type { Response } from 'express';
import { type ApiProcess, PROCESS } from '../process';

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
    const { storageFault, ...found } = await checkReadiness(this.process.platform);
    const checks = { ...found, migrations: found.migrations && this.process.bootstrapped };
    const ready = Object.values(checks).every(Boolean) && !storageFault && !this.process.draining.aborted;
    response
      .status(ready ? 200 : 503)
      .json({ status: ready ? 'ok' : 'unavailable', checks, cause: storageFault });
  }

  /** Public, and readable from any origin, as editors fetch it. */
  @Get('schema.json')
  @Header('Access-Control-Allow-Origin', '*')
  schema(): object {
    return definitionJsonSchema();
  }
}
