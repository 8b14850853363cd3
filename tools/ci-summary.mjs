// The last line of .ci/run. Arguments: jest's results file, jest's exit status, and how many other checks failed.
import { readFileSync } from 'node:fs';

const [resultsFile, testStatus, failedChecks] = process.argv.slice(2);
const results = JSON.parse(readFileSync(resultsFile, 'utf8') || '{}');
const { numPassedTests = 0, numFailedTests = 0, numRuntimeErrorTestSuites = 0 } = results;

// jest can also fail before any test has run.
const failedTests = Math.max(numFailedTests + numRuntimeErrorTestSuites, testStatus === '0' ? 0 : 1);
const failed = failedTests + Number(failedChecks);
console.log(`${numPassedTests} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
