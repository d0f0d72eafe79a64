// What the reporters for JavaScript runners share: the file that specrun reads.
const { appendFileSync, writeFileSync } = require('node:fs')
const { join } = require('node:path')

/**
 * @typedef {'passed' | 'flaky' | 'failed' | 'skipped' | 'todo' | 'expected-failure'} Status
 * @typedef {object} Entry
 * @property {string} file
 * @property {string[]} titles Its groups and its title. A file that failed as a whole has none.
 * @property {Status} status
 * @property {string} [message]
 * @property {number} [line]
 * @property {string[]} [attachments]
 */

/** One process's report. It is made at once, so that a crash leaves one that is cut short. */
class Report {
  constructor() {
    this.file = join(__dirname, `${Date.now()}-${process.pid}.jsonl`)
    /** @type {string[]} */
    this.lines = []
    writeFileSync(this.file, '')
  }

  /** @param {Entry} test */
  test(test) {
    this.add({ test })
  }

  /** @param {string} error A failure that belongs to no test. */
  error(error) {
    this.add({ error })
  }

  /** @param {boolean} isWhole */
  end(isWhole) {
    this.add({ end: isWhole })
    appendFileSync(this.file, this.lines.splice(0).join(''))
  }

  /** @param {object} line */
  add(line) {
    // Half a surrogate pair is not text, and the round trip replaces it.
    const text = JSON.stringify(line, (_, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value))
    this.lines.push(`${text}\n`)
  }
}

/**
 * An error's text without the frames of the runner itself.
 * @param {string} text
 */
function withoutInternals(text) {
  return text.replace(/\n\s+at (.*(node_modules|node:).*|.*\(<anonymous>\))/g, '')
}

/**
 * The words and the stack of whatever was thrown.
 * @param {unknown} thrown
 */
function describe(thrown) {
  const { message, stack } = /** @type {{ message?: unknown, stack?: unknown }} */ (Object(thrown))
  const [words, frames] = [String(message ?? thrown), typeof stack === 'string' ? stack : '']
  return withoutInternals(frames.includes(words) ? frames : `${words}\n${frames}`)
}

module.exports = { Report, describe, withoutInternals }
