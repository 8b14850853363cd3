import { limitedKey } from '@forge/services';
import type { GraphQLFieldResolver, GraphQLSchema } from 'graphql';
import type { GraphqlContext } from './request';

/** All that a key which is limited to some agents and workflows may ask. For it, they find nothing of any other. */
const FOR_LIMITED_KEYS = [
  'cancelRun',
  'conversation',
  'conversations',
  'definition',
  'definitions',
  'failures',
  'indexingOldRuns',
  'retryPlan',
  'retryRun',
  'run',
  'runEnded',
  'runEvents',
  'runLog',
  'runs',
  'runsChanged',
  'sendMessage',
  'signalRun',
  'startRun',
  'viewer',
  'workersAlive',
];

type Resolve = GraphQLFieldResolver<unknown, GraphqlContext>;

function closed(resolve: Resolve): Resolve {
  return (source, args, context, info) => {
    if (context.request.caller.identity?.actor?.only) throw limitedKey();
    return resolve(source, args, context, info);
  };
}

/** Closes every other operation to such a key, those that are added later included. */
export function confineLimitedKeys(schema: GraphQLSchema): void {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  for (const field of roots.flatMap((root) => Object.values(root?.getFields() ?? {}))) {
    if (FOR_LIMITED_KEYS.includes(field.name)) continue;
    if (field.subscribe) field.subscribe = closed(field.subscribe);
    else if (field.resolve) field.resolve = closed(field.resolve);
  }
}
