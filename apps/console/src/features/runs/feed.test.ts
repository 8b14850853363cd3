import fc from 'fast-check';
import { RunFeed } from './feed';

test('a reply read at any cursor, and the feed after it, join with no gap and no repeat', () => {
  const pieces = fc.array(fc.record({ call: fc.constantFrom(1, 2), text: fc.string() }));
  fc.assert(
    fc.property(pieces, fc.nat(12), fc.nat(12), (pieces, began, later) => {
      const events = pieces.map((piece, index) => ({
        ...piece,
        seq: index + 1,
        type: 'text',
        visit: 1,
        item: null,
        status: null,
      }));
      const saidBy = (cursor: number) =>
        events.flatMap(({ seq, call, text }) => (call === 1 && seq <= cursor ? text : [])).join('');
      const feed = new RunFeed(String(began));
      for (const event of events.slice(began)) feed.add({ cursor: String(event.seq), events: [event] });
      const readAt = began + later;
      expect(saidBy(readAt) + feed.textAfter({ visit: 1, item: null, call: 1 }, String(readAt))).toBe(
        saidBy(Infinity),
      );
    }),
    { seed: 1 },
  );
});
