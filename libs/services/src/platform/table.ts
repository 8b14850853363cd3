import type { EntityManager, EntityMetadata, EntityTarget, ObjectLiteral } from 'typeorm';
import { preparedOn } from './prepared';

type Column = EntityMetadata['columns'][number];

/**
 * An entity's rows by plain equality, for what every run or step does. TypeORM takes longer to build such a query than
 * Postgres takes to run it, and cannot prepare it. As there, a property that is undefined is left out.
 */
export class Table<T extends ObjectLiteral> {
  private readonly metadata: EntityMetadata;

  constructor(
    private readonly manager: EntityManager,
    entity: EntityTarget<T>,
  ) {
    this.metadata = manager.dataSource.getMetadata(entity);
  }

  async find(where: Partial<T>, orderBy?: keyof T & string): Promise<T[]> {
    const [columns, values] = this.split(where);
    const order = orderBy ? `ORDER BY "${this.column(orderBy).databaseName}"` : '';
    const sql = `SELECT ${this.selection()} FROM ${this.metadata.tableName} WHERE ${equal(columns).join(' AND ')} ${order}`;
    return (await preparedOn(this.manager).query<ObjectLiteral>(sql, values)).map((row) => this.hydrate(row));
  }

  /** For a row that is known to exist. */
  async get(where: Partial<T>): Promise<T> {
    const [row] = await this.find(where);
    if (!row) throw new RangeError(`No such row is in ${this.metadata.tableName}`);
    return row;
  }

  /** `then` is the rest of the statement, from WHERE to RETURNING. Its `parameters` are `$1` and on. */
  insert<Returned>(row: Partial<T>, then = '', parameters: unknown[] = []): Promise<Returned[]> {
    const [columns, values] = this.split(row);
    const places = columns.map((_, index) => `$${parameters.length + index + 1}`);
    const sql = `INSERT INTO ${this.metadata.tableName} (${columns.join()}) SELECT ${places.join()} ${then}`;
    return preparedOn(this.manager).query(sql, [...parameters, ...values]);
  }

  async update(where: Partial<T>, changes: Partial<T>): Promise<void> {
    const [keys, keyValues] = this.split(where);
    const [columns, values] = this.split(changes);
    const sql = `UPDATE ${this.metadata.tableName} SET ${equal(columns, keys.length).join()} WHERE ${equal(keys).join(' AND ')}`;
    await preparedOn(this.manager).query(sql, [...keyValues, ...values]);
  }

  /** For a query of your own, whose rows then go through `hydrate`. */
  selection(leftOut: readonly string[] = []): string {
    return this.metadata.columns
      .filter(({ propertyName }) => !leftOut.includes(propertyName))
      .map(({ databaseName, propertyName }) => `"${databaseName}" AS "${propertyName}"`)
      .join();
  }

  hydrate(row: ObjectLiteral): T {
    const { driver } = this.manager.dataSource;
    for (const column of this.metadata.columns) {
      const name = column.propertyName;
      if (column.transformer && name in row)
        row[name] = driver.prepareHydratedValue(row[name], column) as unknown;
    }
    return Object.assign(this.metadata.create() as T, row);
  }

  private column(property: string): Column {
    const column = this.metadata.findColumnWithPropertyName(property);
    if (!column) throw new RangeError(`${this.metadata.tableName} has no ${property}`);
    return column;
  }

  private split(row: Partial<T>): [columns: string[], values: unknown[]] {
    const { driver } = this.manager.dataSource;
    const given = this.metadata.columns.filter(({ propertyName }) => row[propertyName] !== undefined);
    return [
      given.map(({ databaseName }) => `"${databaseName}"`),
      given.map((column): unknown => driver.preparePersistentValue(row[column.propertyName], column)),
    ];
  }
}

function equal(columns: string[], before = 0): string[] {
  return columns.map((column, index) => `${column} = $${before + index + 1}`);
}
