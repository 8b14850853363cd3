import type { Server } from 'node:http';
import { GraphQLModule, GraphQLSchemaHost } from '@nestjs/graphql';
import { type DynamicModule, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter, type NestExpressApplication } from '@nestjs/platform-express';
import compression from 'compression';
import { SignOnController } from './access/sign-on.controller';
import { OAuthController } from './connections/oauth.controller';
import { EmbedsController } from './embeds/embeds.controller';
import { FilesController } from './files/files.controller';
import { apolloConfig } from './graphql/apollo';
import { InputPipe } from './graphql/validation';
import { serveWebsocket } from './graphql/websocket';
import { consoleFiles, securityHeaders } from './http/console';
import { ErrorFilter } from './http/error-filter';
import { graphqlGate } from './http/gate';
import { MetricsController } from './http/metrics.controller';
import { StatusController } from './http/status.controller';
import { traceRequests } from './http/tracing';
import { McpController } from './mcp/mcp.controller';
import { SlackController } from './notifications/slack.controller';
import { OpenAiController } from './openai/openai.controller';
import { type ApiProcess, PROCESS } from './process';
import { resolvers } from './resolvers';
import { ExportsController } from './runs/exports.controller';
import { EventsController } from './signals/events.controller';
import { HooksController } from './triggers/hooks.controller';

/** Longer than common load balancers keep an idle connection, so that they never reuse one as it closes. */
const KEEP_ALIVE_MS = 65_000;

@Module({})
class ApiModule {}

/** Listens, and returns the function that stops once the requests in flight have been answered. */
export async function listen(api: ApiProcess): Promise<() => Promise<void>> {
  const { platform } = api;
  const { settings, log } = platform;
  const root: DynamicModule = {
    module: ApiModule,
    imports: [GraphQLModule.forRoot(apolloConfig(log))],
    controllers: [
      StatusController,
      SignOnController,
      MetricsController,
      EventsController,
      ExportsController,
      FilesController,
      HooksController,
      SlackController,
      McpController,
      OAuthController,
      EmbedsController,
      OpenAiController,
    ],
    providers: [...resolvers, { provide: PROCESS, useValue: api }],
  };
  const options = { logger: false, bodyParser: false, abortOnError: false } as const;
  const app = await NestFactory.create<NestExpressApplication>(root, new ExpressAdapter(), options);
  app.set('trust proxy', settings.trustedProxies);
  if (settings.tracing) app.use(traceRequests);
  app.use(securityHeaders(settings));
  app.use('/graphql', graphqlGate(platform));
  app.use('/assets', compression());
  app.use(consoleFiles());
  app.useGlobalPipes(new InputPipe());
  app.useGlobalFilters(new ErrorFilter(log));

  const server: Server = app.getHttpServer();
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  await app.listen(settings.port, settings.host);
  const websocket = serveWebsocket(server, app.get(GraphQLSchemaHost).schema, platform);
  return async () => {
    await Promise.all([websocket.dispose(), app.close()]);
  };
}
