import { findZones, zoneNamed } from './zones';

it.each([
  ['New York', 'America/New_York'],
  ['kolkata', 'Asia/Kolkata'],
  ['Calcutta', 'Asia/Kolkata'],
  ['Kyiv', 'Europe/Kyiv'],
  ['São Paulo', 'America/Sao_Paulo'],
  [' europe/berlin ', 'Europe/Berlin'],
])('finds %j', (typed, zone) => {
  expect([findZones(typed), zoneNamed(typed)]).toEqual([[zone], zone]);
});

it('leaves what names no listed zone as it is', () => {
  expect(['Etc/GMT+5', 'New', ''].map(zoneNamed)).toEqual(['Etc/GMT+5', 'New', '']);
});
