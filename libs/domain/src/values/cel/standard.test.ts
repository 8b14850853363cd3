import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { emptyScope, evaluate, type Json } from '..';

const valueOf = (expression: string) => evaluate(expression, emptyScope({}, ''));

const TIMES: [string, Json][] = [
  ['timestamp("2027-03-14T02:30:00Z").getHours("UTC")', 2],
  ['timestamp("2027-03-14T01:30:00Z").getHours("Europe/Berlin")', 2],
  ['timestamp("2027-03-14T07:30:00Z").getHours("America/New_York")', 3],
  ['timestamp("2027-03-14T02:30:00Z").getMinutes("+05:45")', 15],
  ['timestamp("2027-01-01T00:10:00Z").getFullYear("-00:30")', 2026],
  ['timestamp("2027-07-01T00:30:00Z").getDayOfYear()', 181],
  ['timestamp("2027-07-01T00:30:00Z").getDayOfYear("UTC")', 181],
  ['timestamp("2027-07-01T00:30:00Z").getDayOfYear("America/New_York")', 180],
  ['timestamp("0050-03-01T00:00:00Z").getFullYear("UTC")', 50],
  [
    'cel.bind(t, timestamp("2027-03-01T03:00:00Z"), [t.getMonth("-05:00"), t.getDate("-05:00"), t.getDayOfMonth(), t.getDayOfWeek()])',
    [1, 28, 0, 1],
  ],
  ['string(timestamp("2027-03-14T02:30:00Z"))', '2027-03-14T02:30:00Z'],
  ['string(timestamp("2027-03-14T02:30:00.123456789+01:00"))', '2027-03-14T01:30:00.123Z'],
  ['string(timestamp("Mon, 04 Jan 2027 09:00:00 GMT"))', '2027-01-04T09:00:00Z'],
  ['int(timestamp(86400))', 86400],
  ['string(duration("90m"))', '5400s'],
  [
    '[duration("-1.5s"), duration("1s") - duration("1.5s"), duration("2s") + duration("-0.5s")]',
    ['-1.5s', '-0.5s', '1.5s'],
  ],
  ['timestamp("2027-01-01T00:00:00.001Z") - timestamp("2020-01-01T00:00:00Z")', '220924800.001s'],
  ['duration("90m").getHours()', 1],
];

test.each<[string, Json]>([
  ...TIMES,
  ['"😀ab".substring(0, 1)', '😀'],
  ['"😀ab".substring(1)', 'ab'],
  [
    '["😀ab😀b".indexOf("b"), "😀ab😀b".indexOf("b", 3), "😀ab😀b".lastIndexOf("b"), "😀ab😀b".lastIndexOf("b", 3)]',
    [2, 4, 4, 2],
  ],
  [
    '["😀ab".split(""), "😀a😀".split("", 2)]',
    [
      ['😀', 'a', 'b'],
      ['😀', 'a😀'],
    ],
  ],
  ['["Straße É".upperAscii(), "É A".lowerAscii()]', ['STRAßE É', 'É a']],
  ['[int("-007"), double(".5"), uint(3.9), string(bytes("é"))]', [-7, 0.5, 3, 'é']],
])('%s', (expression, value) => expect(valueOf(expression)).toEqual(value));

test.each([
  ['timestamp("2027-02-30T00:00:00Z")', 'not a real date'],
  ['timestamp("2027-01-01T24:00:00Z")', 'not a real date'],
  ['timestamp("2027-01-01T10:00:00.000")', 'with its zone'],
  ['timestamp("January 5, 2027 10:00:00")', 'with its zone'],
  ['timestamp(0).getHours("Mars/Base")', 'not a time zone'],
  ['"😀ab".substring(0, 4)', 'outside a text of 3 characters'],
  ['int("")', 'not a whole number'],
  ['int("0b11")', 'not a whole number'],
  ['double("0x10")', 'not a number'],
  ['string(b"\\xfc")', 'not UTF-8'],
])('%s is an error', (expression, message) => expect(() => valueOf(expression)).toThrow(message));

test("times do not depend on the machine's zone", () => {
  const script = `const { emptyScope, evaluate } = require(${JSON.stringify(join(__dirname, '..'))});
    console.log(JSON.stringify(JSON.parse(process.argv[1]).map((each) => evaluate(each, emptyScope({}, '')))))`;
  const args = ['--import=tsx', '-e', script, JSON.stringify(TIMES.map(([expression]) => expression))];
  const printed = execFileSync(process.execPath, args, { env: { ...process.env, TZ: 'America/New_York' } });
  expect(JSON.parse(String(printed))).toEqual(TIMES.map(([, value]) => value));
});
