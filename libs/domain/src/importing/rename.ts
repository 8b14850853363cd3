import { type Definition, namespaceOf } from '../definitions/kinds';
import { referencesOf } from '../definitions/references';

/** Renames agents and workflows in place, wherever these definitions declare or refer to them. */
export function renameRunnables(definitions: Definition[], names: ReadonlyMap<string, string>): void {
  for (const definition of definitions) {
    for (const { namespace, name, path } of referencesOf(definition)) {
      const renamed = namespace === 'runnable' ? names.get(name) : undefined;
      const holder = path
        .slice(0, -1)
        .reduce<object>((value, key) => Reflect.get(value, key) as object, definition);
      if (renamed) Reflect.set(holder, path.at(-1) ?? '', renamed);
    }
    if (namespaceOf(definition.kind) === 'runnable')
      definition.name = names.get(definition.name) ?? definition.name;
  }
}
