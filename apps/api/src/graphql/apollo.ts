import type { ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { messageOf } from '@forge/domain';
import type { Logger } from '@forge/host';
import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import type { Response } from 'express';
import { GraphQLError } from 'graphql';
import { formatError } from './errors';
import { parseOptions, requireWithinLimits } from './limits';
import type { GraphqlContext } from './request';

const limitsPlugin: ApolloServerPlugin = {
  requestDidStart: async () => ({
    didResolveOperation: async ({ schema, document, operation, request }) => {
      try {
        if (operation) requireWithinLimits(schema, document, operation, request.variables);
      } catch (error) {
        const originalError = error instanceof Error ? error : undefined;
        throw new GraphQLError(messageOf(error), { originalError, extensions: { http: { status: 400 } } });
      }
    },
  }),
};

export function apolloConfig(log: Logger): ApolloDriverConfig {
  return {
    driver: ApolloDriver,
    autoSchemaFile: true,
    sortSchema: true,
    introspection: true,
    playground: false,
    persistedQueries: false,
    csrfPrevention: true,
    autoTransformHttpErrors: false,
    includeStacktraceInErrorResponses: false,
    parseOptions,
    logger: log,
    context: ({ res }: { res: Response<unknown, GraphqlContext> }) => ({ request: res.locals.request }),
    formatError: (_, error) => formatError(error, log),
    plugins: [
      limitsPlugin,
      // Stray APOLLO_* variables in the environment would otherwise turn reporting on.
      ApolloServerPluginUsageReportingDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginCacheControlDisabled(),
    ],
  };
}
