// Reports Jest's results to specrun.
const { Report, describe, withoutInternals } = require('./report.cjs')

/**
 * @param {import('@jest/test-result').AssertionResult} test
 * @returns {import('./report.cjs').Status}
 */
function statusOf({ status, failing, invocations }) {
  if (status === 'failed' || status === 'todo') return status
  if (status !== 'passed') return 'skipped'
  if (failing) return 'expected-failure'
  return (invocations ?? 1) > 1 ? 'flaky' : 'passed'
}

module.exports = class Reporter {
  report = new Report()

  /**
   * @param {unknown} _contexts
   * @param {import('@jest/test-result').AggregatedResult} run
   */
  onRunComplete(_contexts, run) {
    for (const { testFilePath: file, testResults, testExecError, failureMessage } of run.testResults) {
      // The file did not load, or a hook failed after its tests.
      const above = testExecError && withoutInternals(failureMessage || describe(testExecError))
      if (above && !testResults.length) this.report.test({ file, titles: [], status: 'failed', message: above })
      for (const test of testResults) {
        this.report.test({
          file,
          titles: [...test.ancestorTitles, test.title],
          status: above ? 'failed' : statusOf(test),
          message: withoutInternals(test.failureMessages.join('\n')) || above,
          line: test.location?.line,
        })
      }
    }
    if (run.runExecError) this.report.error(describe(run.runExecError))
    // `bail` leaves files out.
    this.report.end(run.testResults.length >= run.numTotalTestSuites)
  }
}
