import { ForgeError, LIMITS } from '@forge/domain';
import { DEFAULT_PAGE_SIZE } from '@forge/services';
import {
  type DocumentNode,
  type FragmentDefinitionNode,
  GraphQLError,
  type GraphQLSchema,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import { type ComplexityEstimatorArgs, getComplexity } from 'graphql-query-complexity';

/** A root field is a use case and its queries, where any other is a value or one key of a batch. */
const ROOT_FIELD_COST = 500;

export const parseOptions = { maxTokens: LIMITS.queryTokens };

/** Refuses a valid operation that is too deep or too costly to run. */
export function requireWithinLimits(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Record<string, unknown> | undefined,
): void {
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  const depth = measureDepth(
    operation.selectionSet,
    new Map(fragments.map((node) => [node.name.value, node])),
  );
  if (depth > LIMITS.queryDepth) {
    throw new ForgeError(
      'TOO_LARGE',
      `This query nests ${depth} levels, and the limit is ${LIMITS.queryDepth}.`,
    );
  }
  const query = { ...document, definitions: [operation, ...fragments] };
  const cost = costOf(schema, query, variables);
  if (cost > LIMITS.queryCost) {
    throw new ForgeError(
      'TOO_LARGE',
      `This query costs ${cost}, and the limit is ${LIMITS.queryCost}. Ask for fewer fields or smaller pages.`,
    );
  }
}

function costOf(schema: GraphQLSchema, query: DocumentNode, variables?: Record<string, unknown>): number {
  const roots: unknown[] = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  const estimate = ({ type, field, args, childComplexity }: ComplexityEstimatorArgs): number => {
    const paged = field.args.some(({ name }) => name === 'first');
    // A size out of range is the resolver's to refuse, with a better message.
    const size = paged ? Math.min(Math.max(Number(args.first ?? DEFAULT_PAGE_SIZE), 1), LIMITS.pageSize) : 1;
    return (roots.includes(type) ? ROOT_FIELD_COST : 1) + size * childComplexity;
  };
  try {
    return getComplexity({ schema, query, variables, estimators: [estimate] });
  } catch (error) {
    if (error instanceof GraphQLError && error.message.includes('maximum allowed number of nodes')) {
      throw new ForgeError('TOO_LARGE', 'This query has too many fields once its fragments are spread.');
    }
    throw error;
  }
}

function measureDepth(root: SelectionSetNode, fragments: Map<string, FragmentDefinitionNode>): number {
  // Remembered, as fragments that spread each other twice would otherwise take exponential time.
  const known = new Map<SelectionSetNode, number>();
  const depthOf = (set: SelectionSetNode | undefined): number => {
    if (!set) return 0;
    const depth =
      known.get(set) ??
      Math.max(
        ...set.selections.map((node) => {
          if (node.kind === Kind.FRAGMENT_SPREAD)
            return depthOf(fragments.get(node.name.value)?.selectionSet);
          if (node.kind === Kind.INLINE_FRAGMENT) return depthOf(node.selectionSet);
          // Introspection nests deeply by design, and graphql-js has a rule of its own for it.
          return node.name.value.startsWith('__') ? 1 : 1 + depthOf(node.selectionSet);
        }),
      );
    known.set(set, depth);
    return depth;
  };
  return depthOf(root);
}
