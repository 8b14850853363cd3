import { LIMITS } from '@forge/domain';
import { registerEnumType } from '@nestjs/graphql';
import { GraphQLError, GraphQLScalarType, valueFromASTUntyped } from 'graphql';

export const JsonScalar = new GraphQLScalarType({
  name: 'JSON',
  description: 'Any JSON value',
  parseValue: requireShallow,
  // graphql-js builds literals without a prototype, which code that expects parsed JSON trips on.
  parseLiteral: (node, variables) => requireShallow(structuredClone(valueFromASTUntyped(node, variables))),
});

/** Declares an enum whose values are spelt as the domain spells them. */
export function enumType<T extends string>(name: string, values: readonly T[]): Record<T, T> {
  const members = Object.fromEntries(values.map((value) => [value, value])) as Record<T, T>;
  registerEnumType(members, { name });
  return members;
}

function requireShallow(value: unknown): unknown {
  if (!nestsDeeper(value, LIMITS.valueDepth)) return value;
  throw new GraphQLError(`A JSON value may nest at most ${LIMITS.valueDepth} levels.`, {
    extensions: { code: 'TOO_LARGE' },
  });
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeper(child, levels - 1));
}
