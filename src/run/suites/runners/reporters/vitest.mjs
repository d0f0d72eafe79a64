// Reports Vitest's tasks to specrun.
import { Report, describe } from './report.cjs'

/**
 * The part of a task that has stayed the same since Vitest 1.
 * @typedef {{ message?: string, stack?: string, diff?: string }} Failure
 * @typedef {object} Task
 * @property {string} name
 * @property {string} mode
 * @property {string} [filepath]
 * @property {boolean} [fails]
 * @property {Task[]} [tasks]
 * @property {{ line: number }} [location]
 * @property {{ state: string, errors?: Failure[], retryCount?: number, note?: string }} [result]
 * @property {{ attachment?: { path?: string } }[]} [annotations]
 * @typedef {{ watch: boolean, bail?: number, includeTaskLocation?: boolean, snapshotOptions: { updateSnapshot: string } }} Config
 */

/** @param {Task} task */
const failureOf = task => (task.result?.errors ?? []).map(error => `${describe(error)}\n${error.diff ?? ''}`).join('\n')

/**
 * @param {Task} task
 * @returns {import('./report.cjs').Status}
 */
function statusOf({ mode, result, fails }) {
  const state = result?.state ?? mode
  if (mode === 'todo' || state === 'todo') return 'todo'
  if (state === 'skip') return 'skipped'
  if (state !== 'pass') return 'failed'
  if (fails) return 'expected-failure'
  return result?.retryCount ? 'flaky' : 'passed'
}

export default class Reporter {
  report = new Report()

  /** @param {{ config: Config, projects?: { config: Config }[] }} vitest */
  onInit(vitest) {
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) {
      config.watch = false
      config.bail = 0
      config.includeTaskLocation = true
      // Otherwise a snapshot that is missing is written, and its test passes.
      config.snapshotOptions.updateSnapshot = 'none'
    }
  }

  /**
   * Vitest 3 calls both this and `onFinished`, and later versions only this.
   * @param {{ task: Task }[]} modules
   * @param {unknown[]} errors
   */
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map(module => module.task), errors)
  }

  /**
   * @param {Task[]} files
   * @param {unknown[]} errors
   */
  onFinished(files = [], errors = []) {
    if (this.hasEnded) return
    this.hasEnded = true
    for (const file of files) this.visit(file, file.filepath ?? file.name, [], '')
    for (const error of errors) this.report.error(describe(error))
    this.report.end(true)
  }

  /**
   * @param {Task} task
   * @param {string} file
   * @param {string[]} titles
   * @param {string} above The failure of a hook around the task, which leaves none of its tests proven.
   */
  visit(task, file, titles, above) {
    if (task.tasks?.length) {
      for (const inner of task.tasks) this.visit(inner, file, [...titles, inner.name], failureOf(task) || above)
      return
    }
    const status = above ? 'failed' : statusOf(task)
    if (task.tasks && status === 'passed') return
    const message = failureOf(task) || above || task.result?.note || (status === 'failed' ? 'it did not finish' : '')
    const attachments = (task.annotations ?? []).flatMap(note => note.attachment?.path ?? [])
    this.report.test({ file, titles, status, message, line: task.location?.line, attachments })
  }
}
