import type { MigrationInterface, QueryRunner } from 'typeorm';

// Postgres cannot look inside JSON that holds a NUL, so this looks at a copy in which no escape is one.
const READABLE = `replace(c.request::text, '\\u', '\\/')::json`;

/** Each call's request gets the `type` that its fields used to imply. */
export class TypedCalls1798200000019 implements MigrationInterface {
  readonly name = 'TypedCalls1798200000019';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      UPDATE run_calls c SET request = ('{"type":"' || CASE
          WHEN c.kind <> 'tool' THEN c.kind
          WHEN ${READABLE} ->> 'attached' = 'true' THEN 'attachedTool'
          WHEN ${READABLE} ->> 'proposal' = 'true' THEN 'proposal'
          WHEN ${READABLE} -> 'notify' IS NOT NULL THEN 'notify'
          WHEN ${READABLE} -> 'http' IS NULL THEN 'tool'
          WHEN (SELECT dispatch_path FROM runs WHERE id = c.run_id) = 'webhook' THEN 'delivery'
          ELSE 'http' END
        || CASE WHEN c.request::text = '{}' THEN '"}' ELSE '",' || substr(c.request::text, 2) END)::json
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      UPDATE run_calls SET request = regexp_replace(regexp_replace(regexp_replace(request::text,
        '^\\{"type":"attachedTool"', '{"attached":true'), '^\\{"type":"proposal"', '{"proposal":true'),
        '^\\{"type":"\\w+",?', '{')::json
    `);
  }
}
