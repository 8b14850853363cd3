import { type AnyNode, parse, type Program } from 'acorn';
import { LRUCache } from 'lru-cache';
import { ValueError } from '../value-error';

/** Something wrong at this offset of the code. */
export class CodeError extends ValueError {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const parsed = new LRUCache<string, Program>({ max: 50 });

/** Reads the body of a function in strict mode, as the sandbox will. */
export function parseCode(code: string): Program {
  try {
    const program =
      parsed.get(code) ??
      parse(code, {
        ecmaVersion: 2024,
        allowReturnOutsideFunction: true,
        allowHashBang: false,
        allowAwaitOutsideFunction: true,
        strict: true,
      });
    parsed.set(code, program);
    return program;
  } catch (error) {
    const { message, pos = 0 } = error as Error & { pos?: number };
    if (/^'import' and 'export'/.test(message)) throw new CodeError('code has no modules to import', pos);
    throw new CodeError(`not valid JavaScript: ${message.replace(/ \(\d+:\d+\)$/, '')}`, pos);
  }
}

export function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node)
    .flat()
    .filter((part): part is AnyNode => typeof part === 'object' && part !== null && 'type' in part);
}

export function isFunction(node: AnyNode): node is Extract<AnyNode, { params: unknown }> {
  return 'params' in node;
}

function boundBy(pattern: AnyNode | null | undefined): string[] {
  if (!pattern) return [];
  if (pattern.type === 'Identifier') return [pattern.name];
  if (pattern.type === 'AssignmentPattern') return boundBy(pattern.left);
  return pattern.type === 'Property' ? boundBy(pattern.value) : childrenOf(pattern).flatMap(boundBy);
}

function declaredBy(node: AnyNode): string[] {
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => boundBy(id));
  if (node.type === 'SwitchCase') return node.consequent.flatMap(declaredBy);
  return node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration' ? boundBy(node.id) : [];
}

function hoistedFrom(node: AnyNode): string[] {
  if (node.type === 'VariableDeclaration') return node.kind === 'var' ? declaredBy(node) : [];
  return isFunction(node) ? [] : childrenOf(node).flatMap(hoistedFrom);
}

/** The names that have a meaning of their own inside this node. */
export function namesWithin(node: AnyNode): string[] {
  if (isFunction(node))
    return ['arguments', ...[node.id, ...node.params].flatMap(boundBy), ...hoistedFrom(node.body)];
  if (node.type === 'CatchClause') return boundBy(node.param);
  if (node.type === 'ClassExpression') return boundBy(node.id);
  const declared = childrenOf(node).flatMap(declaredBy);
  return node.type === 'Program' || node.type === 'StaticBlock'
    ? [...declared, ...hoistedFrom(node)]
    : declared;
}
