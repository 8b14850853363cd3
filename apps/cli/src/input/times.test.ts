import { isoTime, isoTimeOrAge } from './times';

test.each([
  ['2027-01-31', '2027-01-31T00:00:00.000Z'],
  ['2027-01-31T09:00', '2027-01-31T09:00:00.000Z'],
  [' 2027-01-31 09:00:05 z', '2027-01-31T09:00:05.000Z'],
  ['2027-01-31T09:00+02:00', '2027-01-31T07:00:00.000Z'],
])('every option reads %j as %s', (text, time) => {
  expect([isoTime(text), isoTimeOrAge(text)]).toEqual([time, time]);
});

test.each(['03/04/2027', '2027-02-30', '2027-01-31T25:00', ''])('%j is no time', (text) => {
  expect(() => isoTime(text)).toThrow('Write an ISO time');
  expect(() => isoTimeOrAge(text)).toThrow('Give a time');
});
