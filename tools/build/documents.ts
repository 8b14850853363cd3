import { readdirSync, readFileSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { codegen } from '@graphql-codegen/core';
import * as typedDocumentNode from '@graphql-codegen/typed-document-node';
import * as operations from '@graphql-codegen/typescript-operations';
import {
  buildASTSchema,
  type DefinitionNode,
  type DocumentNode,
  type FragmentDefinitionNode,
  type GraphQLSchema,
  Kind,
  NoUnusedFragmentsRule,
  parse,
  print,
  Source,
  specifiedRules,
  stripIgnoredCharacters,
  validate,
  visit,
} from 'graphql';
import { ROOT } from './bundle';
const GENERATED = '.generated.ts';

// A fragment that its own file does not use is there for other files.
const RULES = specifiedRules.filter((rule) => rule !== NoUnusedFragmentsRule);

const CLIENTS = {
  console: { folder: 'apps/console/src', json: '@forge/domain#Json' },
  cli: { folder: 'apps/cli/src', json: '@forge/domain#Json' },
  // A program's own interfaces do not fit `Json`, so the client checks what it is given as it sends it.
  sdk: { folder: 'libs/sdk/src', json: { input: 'unknown', output: '@forge/domain/wire#Json' } },
};

export type Client = keyof typeof CLIENTS;

/** Writes `NAME.generated.ts`, with typed documents, beside each `NAME.graphql` of a client of the API. */
export async function generateDocuments(client: Client): Promise<void> {
  const { folder, json } = CLIENTS[client];
  const source = join(ROOT, folder);
  const schemaDocument = parse(readFileSync(join(ROOT, 'schema.graphql'), 'utf8'));
  const schema = buildASTSchema(schemaDocument);
  const paths = readdirSync(source, { recursive: true, encoding: 'utf8' }).map((path) => join(source, path));
  const files = paths
    .filter((path) => path.endsWith('.graphql'))
    .map((path) => ({
      target: path.replace(/\.graphql$/, GENERATED),
      document: parse(new Source(readFileSync(path, 'utf8'), relative(ROOT, path))),
    }));
  const fragments = fragmentsByName(files.flatMap(({ document }) => document.definitions));

  for (const { target, document } of files) {
    const whole = withFragments(document, fragments);
    requireValid(schema, whole);
    const code = await codegen({
      filename: target,
      schema: schemaDocument,
      schemaAst: schema,
      documents: [{ document: whole }],
      skipDocumentsValidation: true,
      config: { scalars: { DateTime: 'string', JSON: json }, strictScalars: true, useTypeImports: true },
      plugins: [{ operations: {} }, { documents: {} }],
      pluginMap: {
        operations,
        documents:
          client === 'console' ? typedDocumentNode : { plugin: () => asStrings(document, fragments) },
      },
    });
    replace(target, code);
  }

  const targets = new Set(files.map(({ target }) => target));
  for (const path of paths) if (path.endsWith(GENERATED) && !targets.has(path)) rmSync(path, { force: true });
}

function fragmentsByName(definitions: DefinitionNode[]): Map<string, FragmentDefinitionNode> {
  const fragments = new Map<string, FragmentDefinitionNode>();
  for (const node of definitions) {
    if (node.kind !== Kind.FRAGMENT_DEFINITION) continue;
    if (fragments.has(node.name.value)) throw new Error(`Two fragments are named ${node.name.value}.`);
    fragments.set(node.name.value, node);
  }
  return fragments;
}

/** Adds the fragments that a file spreads from other files, so that each page loads only its own documents. */
function withFragments(document: DocumentNode, fragments: Map<string, FragmentDefinitionNode>): DocumentNode {
  const definitions = new Set(document.definitions);
  for (const definition of definitions) {
    visit(definition, {
      FragmentSpread({ name }) {
        const fragment = fragments.get(name.value);
        if (fragment) definitions.add(fragment);
      },
    });
  }
  return { kind: Kind.DOCUMENT, definitions: [...definitions] };
}

/** The command and the package's client send plain text, and so load no GraphQL library. Each string starts with its operation. */
function asStrings({ definitions }: DocumentNode, fragments: Map<string, FragmentDefinitionNode>): string {
  const constants = definitions.flatMap((node) => {
    if (node.kind !== Kind.OPERATION_DEFINITION || !node.name) return [];
    const text = stripIgnoredCharacters(
      print(withFragments({ kind: Kind.DOCUMENT, definitions: [node] }, fragments)),
    );
    const type = node.name.value + node.operation.replace(/^./, (initial) => initial.toUpperCase());
    return `export const ${node.name.value}Document: string & Typed<${type}, ${type}Variables> = ${JSON.stringify(text)};`;
  });
  const header = 'type Typed<Data, Variables> = { __apiType?: (variables: Variables) => Data };';
  return [header, ...constants].join('\n');
}

function requireValid(schema: GraphQLSchema, document: DocumentNode): void {
  const errors = validate(schema, document, RULES);
  if (errors.length > 0) throw new Error(errors.map((error) => error.toString()).join('\n\n'));
}

/** In one step, as another build may be reading the file. */
function replace(path: string, text: string): void {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, text);
  renameSync(draft, path);
}
