// Reports Playwright's outcomes to specrun.
const { mkdtempSync, writeFileSync } = require('node:fs')
const { join } = require('node:path')
const { Report, describe } = require('./report.cjs')

/** @typedef {import('@playwright/test/reporter').TestCase} TestCase */

/**
 * @param {TestCase} test
 * @returns {import('./report.cjs').Status}
 */
function statusOf(test) {
  const outcome = test.outcome()
  if (test.expectedStatus === 'failed' && (outcome === 'expected' || outcome === 'flaky')) return 'expected-failure'
  if (outcome === 'expected') return 'passed'
  if (outcome === 'flaky') return 'flaky'
  // A test that an earlier failure kept from running is also called skipped.
  if (outcome === 'unexpected' || test.expectedStatus !== 'skipped') return 'failed'
  return test.annotations.some(note => note.type === 'fixme') ? 'todo' : 'skipped'
}

/** @param {TestCase} test */
function messageOf(test) {
  const errors = test.results.findLast(result => result.errors.length)?.errors ?? []
  const words = errors.map(error => describe(error.message === undefined ? error.value : error)).join('\n')
  if (words) return words
  if (statusOf(test) !== 'failed') return test.annotations.find(note => /^(skip|fixme)$/.test(note.type))?.description
  return test.outcome() === 'unexpected' ? 'it was expected to fail, and passed' : 'it did not run'
}

/** @param {import('@playwright/test/reporter').TestResult['attachments'][number]} attachment */
function fileOf({ name, path, body, contentType }) {
  if (path || !body) return path ?? []
  const ending = name.includes('.') ? '' : `.${/^(?:image|application)\/(\w+)/.exec(contentType)?.[1] ?? 'txt'}`
  const file = join(mkdtempSync(join(__dirname, 'attachment-')), `${name.slice(-80)}${ending}`.replace(/[^\w.-]|^\./g, '_'))
  writeFileSync(file, body)
  return file
}

module.exports = class Reporter {
  report = new Report()

  printsToStdio() {
    return false
  }

  /**
   * @param {import('@playwright/test/reporter').FullConfig} config
   * @param {import('@playwright/test/reporter').Suite} suite
   */
  onBegin(config, suite) {
    this.suite = suite
    this.hasProjects = config.projects.length > 1
  }

  /** @param {import('@playwright/test/reporter').TestError} error */
  onError(error) {
    // Files that were named and hold no test are no failure of a test.
    if (!error.message?.includes('No tests found')) this.report.error(describe(error.message ? error : error.value))
  }

  /** @param {import('@playwright/test/reporter').FullResult} result */
  onEnd(result) {
    for (const project of this.suite?.suites ?? []) {
      for (const source of project.suites) {
        for (const test of source.allTests()) {
          const file = source.location?.file ?? test.location.file
          // The path starts with the root, the project and the file. The project goes last, so that a title selects it in each.
          const groups = test.titlePath().slice(3, -1).filter(Boolean)
          this.report.test({
            file,
            titles: [...groups, test.title, ...(this.hasProjects && project.title ? [project.title] : [])],
            status: statusOf(test),
            message: messageOf(test),
            line: file === test.location.file ? test.location.line : undefined,
            attachments: test.results.flatMap(attempt => attempt.attachments.flatMap(fileOf)),
          })
        }
      }
    }
    this.report.end(result.status !== 'interrupted')
  }
}
