import fc from 'fast-check';
import { numberFault, readNumber } from './numbers';

it.each([
  ['0,5', 0.5, 0.5],
  [' -0,125 ', -0.125, -0.125],
  ['12,', 12, 12],
  ['1,000', '1,000', 1000],
  ['1.000', 1, 1000],
  ['1,234,567', 1234567, 1234567],
  ['1.234,5', 1234.5, 1234.5],
  ['1 234.5', 1234.5, 1234.5],
  ['1,2,3', '1,2,3', '1,2,3'],
  ['5 USD', '5 USD', '5 USD'],
  ['1e999', '1e999', '1e999'],
  [' ', '', ''],
])('reads %j as %j, and as %j where it is whole', (text, decimal, whole) => {
  expect([readNumber(text), readNumber(text, true)]).toEqual([decimal, whole]);
});

it('reads back any number, and with a comma either the same or not at all', () => {
  fc.assert(
    fc.property(fc.integer({ min: -1e7, max: 1e7 }), fc.nat(5), (digits, places) => {
      const number = digits / 10 ** places;
      const withComma = String(number).replace('.', ',');
      expect(readNumber(String(number))).toBe(number);
      expect([number, withComma]).toContain(readNumber(withComma));
    }),
    { seed: 1 },
  );
  expect(numberFault('1,500')).toBe('Write 1500 or 1.500: this comma could mean either.');
});
