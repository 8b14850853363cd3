import { textsWithConfigs } from '../definitions/config-reads';
import { type Definition, namespaceOf } from '../definitions/kinds';
import type { Reference } from '../definitions/parts';
import { referencesOf } from '../definitions/references';
import { rewrite } from '../editing/mentions';

/** Gives new names in place, wherever these definitions declare or refer to them. */
export function renameDefinitions(
  definitions: Definition[],
  newNameOf: (named: Pick<Reference, 'namespace' | 'name'>) => string | undefined,
): void {
  for (const definition of definitions) {
    for (const { path, ...named } of referencesOf(definition)) {
      const renamed = named.namespace === 'config' ? undefined : newNameOf(named);
      const holder = path
        .slice(0, -1)
        .reduce<object>((value, key) => Reflect.get(value, key) as object, definition);
      if (renamed) Reflect.set(holder, path.at(-1) ?? '', renamed);
    }
    // A config is named within a text, and not by a field of its own.
    const respelt = rewrite(definition, textsWithConfigs(definition), ({ name, key }) =>
      name === 'config' && key ? newNameOf({ namespace: name, name: key }) : undefined,
    );
    Object.assign(definition, respelt);
    definition.name =
      newNameOf({ ...definition, namespace: namespaceOf(definition.kind) }) ?? definition.name;
  }
}
