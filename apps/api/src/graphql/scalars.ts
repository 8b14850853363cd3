import { isBranch, LIMITS, numberOf } from '@forge/domain';
import { registerEnumType } from '@nestjs/graphql';
import { GraphQLError, GraphQLScalarType, Kind, valueFromASTUntyped, type ValueNode } from 'graphql';

export const JsonScalar = new GraphQLScalarType({
  name: 'JSON',
  description: 'Any JSON value',
  parseValue: requireShallow,
  parseLiteral: (node, variables) => requireShallow(valueOfLiteral(node, variables)),
});

/** Declares an enum whose values are spelt as the domain spells them. */
export function enumType<T extends string>(name: string, values: readonly T[]): Record<T, T> {
  const members = Object.fromEntries(values.map((value) => [value, value])) as Record<T, T>;
  registerEnumType(members, { name });
  return members;
}

/** graphql-js would round a long number, and build objects without a prototype. */
function valueOfLiteral(node: ValueNode, variables: Parameters<typeof valueFromASTUntyped>[1]): unknown {
  if (node.kind === Kind.INT || node.kind === Kind.FLOAT) return numberOf(node.value);
  if (node.kind === Kind.LIST) return node.values.map((item) => valueOfLiteral(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node, variables);
  return Object.fromEntries(
    node.fields.map(({ name, value }) => [name.value, valueOfLiteral(value, variables)]),
  );
}

function requireShallow(value: unknown): unknown {
  if (!nestsDeeper(value, LIMITS.valueDepth)) return value;
  throw new GraphQLError(`A JSON value may nest at most ${LIMITS.valueDepth} levels.`, {
    extensions: { code: 'TOO_LARGE' },
  });
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (!isBranch(value)) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeper(child, levels - 1));
}
