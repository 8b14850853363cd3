/**
 * JavaScript that runs inside QuickJS before a step's code. Given the host's three functions, it gives one that runs the
 * code. A number that a double would change crosses as a string that starts with `mark`.
 */
export const PRELUDE = String.raw`(mark, write, markNumerals, inLocale) => {
  'use strict';
  const { parse, stringify } = JSON;
  const MARKED = new RegExp('"' + mark + '([^"]+)"', 'g');
  let marks = 0;
  const marked = (digits) => (marks++, mark + digits);

  const fractions = new Map();
  class LongFraction extends Number {
    #digits;
    constructor(digits) { super(digits); this.#digits = digits; }
    toString() { return this.#digits; }
    toJSON() { return marked(this.#digits); }
  }
  BigInt.prototype.toJSON = function () { return marked(this); };

  const exact = (value) => {
    if (typeof value !== 'string' || !value.startsWith(mark)) return value;
    const digits = value.slice(mark.length);
    if (/^-?\d+$/.test(digits)) return BigInt(digits);
    if (!fractions.has(digits)) fractions.set(digits, new LongFraction(digits));
    return fractions.get(digits);
  };
  JSON.parse = (text, reviver) => {
    if (typeof text === 'object' && text !== null) return text;
    const value = parse(text);
    const long = typeof text === 'string' && /[\d.]{16}|\d[eE][+-]?\d{3}/.test(text);
    if (!long && reviver === undefined) return value;
    return parse(long ? markNumerals(text) : text, function (key, part) {
      return typeof reviver === 'function' ? reviver.call(this, key, exact(part)) : exact(part);
    });
  };
  const toJson = (JSON.stringify = (...args) => {
    const before = marks;
    const text = stringify(...args);
    return marks === before ? text : text?.replace(MARKED, '$1');
  });

  const LOCAL = [[String, 'localeCompare'], [Number, 'toLocaleString'], [Date, 'toLocaleString'],
    [Date, 'toLocaleDateString'], [Date, 'toLocaleTimeString']];
  for (const [type, method] of LOCAL) {
    type.prototype[method] = function (...args) {
      const own = type === String ? String(this) : String(Number(this));
      return parse(inLocale(stringify([type.name, method, own, args])));
    };
  }

  const plain = (value) => value instanceof Set ? [...value] : value instanceof Map ? Object.fromEntries(value) : value;
  const show = (value) => {
    if (typeof value !== 'object' || value instanceof Error) return String(value);
    try { return toJson(value, (key, part) => plain(part)); } catch { return String(value); }
  };
  let hasRoom = true;
  const log = (...values) => { hasRoom &&= write(stringify(values.map(show).join(' '))); };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  function checked(key, value) {
    const refuse = (what) => { throw 'It returned ' + what.replace('@', () => (key ? ' at "' + key + '"' : '')); };
    if (typeof value === 'number') {
      if (!Number.isFinite(value)) refuse(value + '@, which JSON cannot hold.');
      if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21)
        refuse(value + '@, which may have lost digits. Keep so long a number as a BigInt.');
    }
    if (value === null && this[key] instanceof Date) refuse('an invalid date@.');
    if (typeof value !== 'object') return typeof value === 'function' ? refuse('a function@.') : value;
    return value instanceof Promise ? refuse('a promise@. Code has nothing to wait for.') : plain(value);
  }

  // The clock moves in steps from its first reading, so that a quick script sees one moment, and the same in a replay.
  function fixChance({ atMs, seed: [a, b, c, d] }) {
    const realNow = Date.now;
    let first;
    const now = (Date.now = () => atMs + 50 * Math.floor(Math.abs((first ??= realNow()) - realNow()) / 50));
    globalThis.Date = new Proxy(Date, {
      construct: (real, args, type) => Reflect.construct(real, args.length > 0 ? args : [now()], type),
      apply: (real) => String(new real(now())),
    });
    // Marsaglia's xorshift128.
    const next = () => {
      const t = a ^ (a << 11);
      [a, b, c, d] = [b, c, d, d ^ (d >>> 19) ^ t ^ (t >>> 8)];
      return d >>> 0;
    };
    Math.random = () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  }

  return (body, names, hasMarks) => {
    const { $chance, ...given } = parse(names, hasMarks ? (key, value) => exact(value) : undefined);
    if ($chance) fixChance($chance);
    Object.assign(globalThis, given);
    try {
      return toJson(body(), checked) ?? 'null';
    } catch (error) {
      if (error === null) throw null;
      const text = error instanceof Error ? error.name + ': ' + error.message : show(error);
      throw '[' + stringify(text.slice(0, 4000)) + ',' + stringify(String(error?.stack).slice(0, 4000)) + ']';
    }
  };
}`;
