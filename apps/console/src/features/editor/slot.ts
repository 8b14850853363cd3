import { isJsonObject, type Path, withValue } from '@forge/domain';

type Keys<T> = keyof NonNullable<T> & (string | number);

/** One place in the edit. Setting it copies only what is on its path, so fields that no form shows are kept. */
export class Slot<T> {
  constructor(
    readonly value: T,
    readonly path: Path,
    private readonly write: (value: unknown) => void,
  ) {}

  /** Undefined removes it. */
  set(value: T | undefined): void {
    this.write(value);
  }

  at<K extends Keys<T>>(key: K): Slot<NonNullable<T>[K] | undefined> {
    const holder = (this.value ?? (typeof key === 'number' ? [] : {})) as NonNullable<T>;
    const value = Object.hasOwn(holder, key) ? holder[key] : undefined;
    return new Slot(value, [...this.path, key], (next) => this.write(withValue(holder, [key], next)));
  }

  /** Removes a list or a mapping once it is empty, or stores `empty` in its place. */
  pruned(empty?: unknown): Slot<T> {
    return new Slot(this.value, this.path, (next) => {
      const isEmpty = (Array.isArray(next) || isJsonObject(next)) && Object.keys(next).length === 0;
      this.write(isEmpty ? empty : next);
    });
  }

  /** The same place, for a caller that has found out which member of a union it holds. */
  holding<U>(value: U): Slot<U> {
    return new Slot(value, this.path, this.write);
  }
}

export function slotOf<T>(value: T, update: (change: (value: T) => T) => void): Slot<T> {
  return new Slot(value, [], (next) => update(() => next as T));
}
