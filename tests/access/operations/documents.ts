import {
  getNamedType,
  type GraphQLField,
  type GraphQLSchema,
  type GraphQLType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
} from 'graphql';

export interface RootField {
  type: 'query' | 'mutation' | 'subscription';
  field: GraphQLField<unknown, unknown>;
}

export function rootFields(schema: GraphQLSchema): Map<string, RootField> {
  const roots = {
    query: schema.getQueryType(),
    mutation: schema.getMutationType(),
    subscription: schema.getSubscriptionType(),
  };
  return new Map(
    Object.entries(roots).flatMap(([type, root]) =>
      Object.values(root?.getFields() ?? {}).map(
        (field) => [field.name, { type, field } as RootField] as const,
      ),
    ),
  );
}

/** An operation that takes each argument as a variable and selects all that it can, three levels down. */
export function documentOf({ type, field: { name, args, type: result } }: RootField): string {
  const list = (items: string[]) => (items.length > 0 ? `(${items.join(', ')})` : '');
  const declared = args.map(
    (arg) => `$${arg.name}: ${isRequiredArgument(arg) ? arg.type : String(arg.type).replace(/!$/, '')}`,
  );
  return `${type} ${list(declared)} { ${name}${list(args.map((arg) => `${arg.name}: $${arg.name}`))} ${selection(result, 3)} }`;
}

function selection(type: GraphQLType, depth: number): string {
  const named = getNamedType(type);
  if (isLeafType(named)) return '';
  const fields = Object.values(isObjectType(named) ? named.getFields() : {})
    .filter(({ args }) => !args.some((arg) => isRequiredArgument(arg) || arg.name === 'first'))
    .filter((field) => depth > 1 || isLeafType(getNamedType(field.type)))
    .map((field) => `${field.name} ${selection(field.type, depth - 1)}`);
  return `{ __typename ${fields.join(' ')} }`;
}
