/** A GraphQL document, with the types of its reply and its variables. */
export interface Operation<Data, Variables> {
  text: string;
  /** Never set: it only carries the types. */
  types?: (variables: Variables) => Data;
}

/** Call it at the top level of a module, where operations.test.ts finds it and checks it against the schema. */
export function operation<Data, Variables>(text: string): Operation<Data, Variables> {
  return { text };
}
