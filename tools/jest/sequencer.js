const { join, relative } = require('node:path');
const Sequencer = require('@jest/test-sequencer').default;

const ROOT = join(__dirname, '..', '..');

/** A fresh clone has no timings, and jest would go by the size of the file. `.ci/run` prints the slowest. */
const LONGEST = ['tests/drill/', 'tests/launcher/', 'tests/runs/long', 'tests/console/', 'tests/'];

/** @type {(test: { path: string }) => number} */
function rank({ path }) {
  const index = LONGEST.findIndex((start) => relative(ROOT, path).startsWith(start));
  return index < 0 ? LONGEST.length : index;
}

/** The longest first, so that no worker is left with one at the end while the others idle. */
module.exports = class LongestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(a) - rank(b));
  }
};
