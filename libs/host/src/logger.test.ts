import fs from 'node:fs';
import { createLogger } from './logger';

it('holds its lines while the disk is full, and does not throw', () => {
  const log = createLogger({ logLevel: 'info' }, 'test');
  const written: string[] = [];
  const write = jest
    .spyOn(fs, 'writeSync')
    .mockImplementation((_, text) => (written.push(text), text.length));
  write.mockImplementationOnce(() => {
    throw Object.assign(new Error('No space left on device'), { code: 'ENOSPC' });
  });
  try {
    log.error('first');
    log.error('second');
  } finally {
    write.mockRestore();
  }
  expect(written.join('').match(/first|second/g)).toEqual(['first', 'second']);
});
