import { LIMITS } from '@forge/domain';
import { waitBeforeResend } from './statuses';

test.each([
  [429, undefined, 0],
  [429, '2', 2000],
  [503, '0', 0],
  [503, '2', 2000],
  [503, 'Wed, 21 Oct 2015 07:28:00 GMT', 0],
  [503, '99999999', LIMITS.retryAfterMs],
  [503, undefined, undefined],
  [503, '', undefined],
  [503, 'soon', undefined],
  [500, '2', undefined],
  [502, '2', undefined],
  [504, '2', undefined],
])('after %i with Retry-After %j, the wait before a free resend is %s', (status, header, waitMs) => {
  expect(waitBeforeResend(status, header)).toBe(waitMs);
});
