import type { EntityManager, EntityTarget, FindOperator, ObjectLiteral } from 'typeorm';

// TypeORM's own parameter types cannot follow a recursive Json column, so these stand between.

type Where<T> = { [K in keyof T]?: T[K] | FindOperator<unknown> };

export async function findRows<T extends ObjectLiteral>(
  manager: EntityManager,
  entity: EntityTarget<T>,
  where: Where<T>,
  orderBy: (keyof T)[] = [],
): Promise<T[]> {
  const order = Object.fromEntries(orderBy.map((column) => [column, 'ASC'] as const));
  return (await manager.find<ObjectLiteral>(entity, { where, order })) as T[];
}

/** For a row that is known to exist. */
export async function getRow<T extends ObjectLiteral>(
  manager: EntityManager,
  entity: EntityTarget<T>,
  where: Where<T>,
): Promise<T> {
  return (await manager.findOneByOrFail<ObjectLiteral>(entity, where)) as T;
}

export async function insertRow<T extends ObjectLiteral>(
  manager: EntityManager,
  entity: EntityTarget<T>,
  values: Partial<T> | Partial<T>[],
): Promise<void> {
  await manager.insert<ObjectLiteral>(entity, values);
}

export async function updateRows<T extends ObjectLiteral>(
  manager: EntityManager,
  entity: EntityTarget<T>,
  where: Where<T>,
  changes: Partial<T>,
): Promise<void> {
  await manager.update<ObjectLiteral>(entity, where, changes);
}
