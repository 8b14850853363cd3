import type { JsonObject } from '@forge/domain';
import { doOnce } from '@forge/services';
import type { GraphQLField, GraphQLSchema } from 'graphql';
import { CREATING_MUTATIONS } from './creating-mutations';
import type { GraphqlContext } from './request';

/** With an Idempotency-Key header, a repeat of a mutation that creates something gets the first result. */
export function answerRepeats(schema: GraphQLSchema): void {
  const fields: Record<string, GraphQLField<unknown, GraphqlContext, JsonObject>> = schema
    .getMutationType()
    ?.getFields() ?? {};
  for (const name of CREATING_MUTATIONS) {
    const field = fields[name];
    if (!field?.resolve) throw new RangeError(`There is no mutation ${name}`);
    const { resolve } = field;
    field.resolve = (source, args, { request }, info) => {
      const key = request.response?.req.get('idempotency-key');
      if (key === undefined) return resolve(source, args, { request }, info);
      // With its alias, as one request may ask for two of a kind.
      const content = [name, info.path.key, args];
      return doOnce(request.caller, { key, content }, (caller) =>
        Promise.resolve(resolve(source, args, { request: request.as(caller) }, info)),
      );
    };
  }
}
