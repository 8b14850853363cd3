// The last lines of .ci/run. Arguments: jest's results file, jest's exit status, and how many other checks failed.
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';

const SLOWEST_SHOWN = 15;

const [resultsFile, testStatus, failedChecks] = process.argv.slice(2);
const results = JSON.parse(readFileSync(resultsFile, 'utf8') || '{}');
const { numPassedTests = 0, numFailedTests = 0, numRuntimeErrorTestSuites = 0, testResults = [] } = results;

const suites = testResults.map(({ name, startTime, endTime }) => ({
  name,
  seconds: (endTime - startTime) / 1000,
}));
console.log('== slowest suites');
for (const { name, seconds } of suites.sort((a, b) => b.seconds - a.seconds).slice(0, SLOWEST_SHOWN))
  console.log(`${seconds.toFixed(0).padStart(4)} s  ${relative('.', name)}`);

// jest can also fail before any test has run.
const failedTests = Math.max(numFailedTests + numRuntimeErrorTestSuites, testStatus === '0' ? 0 : 1);
const failed = failedTests + Number(failedChecks);
console.log(`${numPassedTests} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
