const { isBuiltin } = require('node:module');
const { dirname, relative, resolve } = require('node:path');

const ROOT = resolve(__dirname, '..');

/** Each project, and the `@forge/…` names that it may import. */
const MAY_IMPORT = {
  'libs/domain': [],
  'libs/host': ['domain'],
  'libs/clients': ['domain'],
  'libs/sdk': ['domain'],
  'libs/services': ['domain', 'host', 'clients', 'migrations'],
  'libs/activities': ['domain', 'host', 'clients', 'services'],
  'apps/worker': ['domain', 'host', 'clients', 'services', 'activities'],
  'apps/api': ['domain', 'host', 'services', 'migrations'],
  'apps/console': ['domain'],
  'apps/cli': ['domain', 'host', 'sdk'],
  migrations: [],
};

const JOURNAL = '@forge/services/journal';
const JOURNAL_WRITERS = ['libs/activities', 'apps/worker'];

/** These load in a browser. */
const WITHOUT_NODE = ['libs/domain/src', 'apps/console/src'];

/** This loads in Temporal's sandbox, and must replay the same way every time. */
const WORKFLOWS = {
  folder: 'apps/worker/src/workflows',
  values: ['@temporalio/workflow', '@temporalio/common', '@forge/domain/flow'],
  types: ['@forge/activities', '@forge/domain'],
};

/** @type {(path: string, folder: string) => boolean} */
const within = (path, folder) => path === folder || path.startsWith(`${folder}/`);

/**
 * Why a file may not import this, or undefined if it may.
 * @param {string} file Its path from the root.
 * @param {string} source
 * @param {boolean} typesOnly
 * @returns {string | undefined}
 */
function objection(file, source, typesOnly) {
  const project = Object.keys(MAY_IMPORT).find((folder) => within(file, folder));
  if (!project) return undefined;
  const isTest = /\.test\.tsx?$/.test(file);
  const isWorkflow = !isTest && within(file, WORKFLOWS.folder);

  if (source.startsWith('.')) {
    const target = relative(ROOT, resolve(ROOT, dirname(file), source));
    const bounds = isWorkflow ? WORKFLOWS.folder : project;
    if (within(target, bounds) || (isTest && within(target, 'tests/support'))) return undefined;
    return `A relative import may not leave ${bounds}.`;
  }
  if (isWorkflow) {
    if (WORKFLOWS.values.includes(source) || (typesOnly && WORKFLOWS.types.includes(source)))
      return undefined;
    return `Workflow code may import only ${WORKFLOWS.values.join(', ')}, and types from ${WORKFLOWS.types.join(', ')}.`;
  }
  if (isBuiltin(source) && !isTest && WITHOUT_NODE.some((folder) => within(file, folder))) {
    return `${project} loads in a browser, so it may not import ${source}.`;
  }
  if (source === JOURNAL && !JOURNAL_WRITERS.includes(project))
    return `Only a worker writes runs, so ${project} may not import ${source}.`;
  const name = /^@forge\/([^/]+)/.exec(source)?.[1];
  if (!name || MAY_IMPORT[project].includes(name) || (isTest && project === `libs/${name}`)) return undefined;
  return `${project} may not import ${source}.`;
}

/** @type {import('eslint').Rule.RuleModule} */
exports.importBoundaries = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const file = relative(ROOT, context.filename);
    const check = (literal, typesOnly) => {
      const message = typeof literal?.value === 'string' && objection(file, literal.value, typesOnly);
      if (message) context.report({ node: literal, message });
    };
    const declaration = (node) => {
      const isType = (part) => (part.importKind ?? part.exportKind) === 'type';
      check(node.source, isType(node) || (node.specifiers?.length > 0 && node.specifiers.every(isType)));
    };
    return {
      ImportDeclaration: declaration,
      ExportNamedDeclaration: declaration,
      ExportAllDeclaration: declaration,
      ImportExpression: (node) => check(node.source, false),
      TSImportType: (node) => check(node.source, true),
    };
  },
};
