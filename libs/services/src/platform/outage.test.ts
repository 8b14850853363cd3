import { NoAnswer, SqlRefused } from '@forge/clients';
import { ValueError } from '@forge/domain';
import { DatabaseError } from 'pg';
import {
  QueryFailedError,
  QueryRunnerAlreadyReleasedError,
  QueryRunnerProviderAlreadyReleasedError,
} from 'typeorm';
import { isOutage } from './outage';

const DRIVERS_WORDS = [
  'Connection terminated unexpectedly',
  'Connection terminated due to connection timeout',
  'Connection terminated, as Postgres had gone silent',
  'timeout exceeded when trying to connect',
  'timeout expired',
  'Client has encountered a connection error and is not queryable',
  'Client was closed and is not queryable',
];

const ofQuery = (error: Error) => new QueryFailedError('SELECT 1', [], error);
const answered = (code: string, message = '') =>
  Object.assign(new DatabaseError(message, 0, 'error'), { code });

test('an error of the driver or of TypeORM is an outage, by its words or its code', () => {
  const errors = [
    ...DRIVERS_WORDS.map((words) => new Error(words)),
    answered('57P01'),
    answered('40P01'),
    Object.assign(new Error('connect'), { code: 'ECONNREFUSED' }),
  ];
  const released = [new QueryRunnerAlreadyReleasedError(), new QueryRunnerProviderAlreadyReleasedError()];
  expect([...errors, ...errors.map(ofQuery), ...released].filter((error) => !isOutage(error))).toEqual([]);
});

test.each([...DRIVERS_WORDS, 'The hold was already released'])(
  '"%s" is none where it is only quoted',
  (words) => {
    const errors = [
      new NoAnswer(words, true),
      new SqlRefused(words),
      new ValueError(words),
      new Error(`It answered 409: ${words}`),
      ofQuery(answered('22P02', words)),
    ];
    expect(errors.filter(isOutage)).toEqual([]);
  },
);
