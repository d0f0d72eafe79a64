// Reports the events of `node --test` to specrun.
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { Report, describe } from './report.cjs'

/**
 * @typedef {import('./report.cjs').Entry} Entry
 * @typedef {object} Data
 * @property {string} name
 * @property {number} nesting
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [message]
 * @property {string | boolean} [skip]
 * @property {string | boolean} [todo]
 * @property {string | boolean} [expectFailure]
 * @property {{ type?: string, error?: { failureType?: string, cause?: unknown } }} [details]
 */

/**
 * A test or a suite that has ended, with what ended inside it.
 * @param {Data} data
 * @param {string} file
 * @param {Entry[]} inside
 * @returns {Entry[]}
 */
function entriesOf({ name, line, skip, todo, expectFailure, details }, file, inside) {
  const error = details?.error
  const reason = [todo, skip, expectFailure].find(mark => typeof mark === 'string')
  const isMarked = (/** @type {unknown} */ mark) => mark !== undefined && mark !== false
  /** @type {Entry} */
  const own = { file, titles: [], line, status: 'passed', message: error ? describe(error.cause ?? error) : reason }
  if (isMarked(todo)) own.status = 'todo'
  else if (error) own.status = 'failed'
  else if (isMarked(skip)) own.status = 'skipped'
  else if (isMarked(expectFailure)) own.status = 'expected-failure'

  const failedInside = error?.failureType === 'subtestsFailed' && inside.some(test => test.status === 'failed')
  if (own.status !== 'passed' && !failedInside) {
    // A hook or a parent that fails leaves none of its tests proven, and node 20 passes the tests of a todo.
    for (const test of inside) {
      const wasCancelled = test.message?.startsWith('test did not finish before its parent')
      if (test.status === 'passed' || wasCancelled) Object.assign(test, { status: own.status, message: own.message })
    }
  }
  const isGroup = details?.type === 'suite'
  const hasLike = inside.some(test => test.status === own.status)
  // A suite is an entry only for what its tests do not show. A parent is no pass if none of its subtests is.
  const isShown = own.status === 'passed' ? !isGroup && (hasLike || !inside.length) : !isGroup || !hasLike
  return [...(isShown ? [own] : []), ...inside].map(test => ({ ...test, file, titles: [name, ...test.titles] }))
}

/**
 * @param {AsyncIterable<{ type: string, data: Data }>} events
 * @returns {AsyncGenerator<string>}
 */
export default async function* reporter(events) {
  const report = new Report()
  /** @type {Entry[]} */
  const tests = []
  /** @type {Entry[][]} By depth, those whose parent has not ended. */
  let open = []
  /** @type {Map<string, Entry[]>} Those that were announced and have not ended. */
  const awaited = new Map()
  /** @type {Map<string, string[]>} By file, the titles of what is running. */
  const running = new Map()
  /** @type {Map<string, string>} */
  const stderr = new Map()

  for await (const { type, data } of events) {
    const file = data.file?.startsWith('file:') ? fileURLToPath(data.file) : resolve(data.file ?? '')
    const key = JSON.stringify([file, data.line, data.nesting, data.name])
    // node also reports a file as a test: one that passes if the file is empty.
    const isFile = data.nesting === 0 && data.name !== undefined && resolve(data.name) === file
    const titles = [...(running.get(file) ?? []).slice(0, data.nesting), data.name]
    if (type === 'test:stderr') {
      stderr.set(file, `${stderr.get(file) ?? ''}${data.message}`.slice(-8000))
    } else if (type === 'test:enqueue' && !isFile) {
      const message = 'it did not finish, since its process ended early'
      awaited.set(key, [...(awaited.get(key) ?? []), { file, titles, line: data.line, status: 'failed', message }])
    } else if (type === 'test:dequeue' && !isFile) {
      running.set(file, titles)
    } else if (type === 'test:start') {
      // What is left here comes from a file that ended half way.
      open = open.slice(0, data.nesting + 1)
    } else if (type === 'test:fail' && isFile) {
      const message = describe(stderr.get(file) ?? data.details?.error)
      for (const test of tests) {
        if (test.file === file && test.status === 'passed') Object.assign(test, { status: 'failed', message })
      }
      tests.push({ file, titles: [], status: 'failed', message })
    } else if ((type === 'test:pass' || type === 'test:fail') && !isFile) {
      awaited.get(key)?.shift()
      const ended = entriesOf(data, file, open[data.nesting + 1] ?? [])
      open = open.slice(0, data.nesting + 1)
      const siblings = data.nesting ? (open[data.nesting] ??= []) : tests
      for (const test of ended) siblings.push(test)
    }
  }
  for (const test of [...tests, ...[...awaited.values()].flat()]) report.test(test)
  report.end(true)
  yield ''
}
