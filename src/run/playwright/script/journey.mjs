// One browser context, and all that happens in it apart from the steps.
import { setTimeout as sleep } from 'node:timers/promises'
import { Activity, watchTimers } from './activity.mjs'
import { Failure } from './failure.mjs'
import { selector } from './targets.mjs'

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./protocol.js').Block} Block
 */

const MOST_CONSOLE_LINES = 1000
const LONGEST_CONSOLE_LINE = 10_000
const EVIDENCE_TIME = 5000

export class Journey {
  /** @type {Block} */
  block = { wait: 0, allowsErrors: false, isBlank: false, traces: false }
  /** @type {Activity[]} One for each open tab. The steps act on the newest. */
  #tabs = []
  /** @type {string[]} */
  #console = []
  /** @type {{ accepts: boolean, line: number }[]} The answers for the next dialogs. */
  answers = []
  /** @type {Failure | undefined} The first thing that went wrong by itself. */
  trouble
  /** @type {string[]} What was filled in password fields since specrun was last told. */
  passwords = []
  /** @type {Set<string>} The filled texts that no picture may show. */
  secrets = new Set()

  /** @param {import('playwright-core').BrowserContext} context */
  constructor(context) {
    this.context = context
    context.on('page', (page) => this.#watch(page))
    context.on('console', (message) => this.#log(`${message.type()}: ${message.text()}`))
    context.on('dialog', (dialog) => this.#answer(dialog).catch(() => {}))
    context.on('weberror', (event) => {
      const { message, stack } = event.error()
      this.#log(`uncaught: ${stack || message}`)
      this.#pageError(`the page threw an exception: ${message.split('\n')[0]}`, stack)
    })
    context.on('response', (response) => {
      const [status, request] = [response.status(), response.request()]
      if (status >= 400) this.#log(`status ${status}: ${request.method()} ${request.url()}`)
      if (status >= 500 && isForPage(request)) this.#pageError(`the server answered ${request.url()} with status ${status}`)
    })
    context.on('requestfailed', (request) => {
      const cause = request.failure()?.errorText ?? ''
      this.#log(`${cause}: ${request.method()} ${request.url()}`)
      // A download, or a second click, aborts a navigation.
      if (isForPage(request) && !cause.includes('ERR_ABORTED')) this.trouble ??= Failure.of(`cannot open ${request.url()}: ${cause}`)
    })
  }

  /** @param {import('playwright-core').Browser} browser @param {import('./protocol.js').Origins} origins */
  static async create(browser, origins) {
    const storageState = origins.length > 0 ? { cookies: [], origins } : undefined
    const journey = new Journey(await browser.newContext({ storageState }))
    // The criterion's `timeout` is the limit, and specrun keeps it.
    journey.context.setDefaultTimeout(0)
    await journey.context.addInitScript(watchTimers)
    await journey.context.newPage()
    return journey
  }

  get tab() {
    const newest = this.#tabs.at(-1)
    if (!newest) throw new Failure('the page has closed itself')
    return newest
  }

  get page() {
    return this.tab.page
  }

  /** @param {Page} page */
  #watch(page) {
    this.#tabs.push(new Activity(page))
    page.on('close', () => (this.#tabs = this.#tabs.filter((tab) => tab.page !== page)))
    page.on('crash', () => (this.trouble = new Failure('the page crashed', { isError: true })))
  }

  /** @param {string} line */
  #log(line) {
    if (this.#console.push(line.slice(0, LONGEST_CONSOLE_LINE)) > MOST_CONSOLE_LINES) this.#console.shift()
  }

  /** @param {string} message @param {string} [stack] */
  #pageError(message, stack = '') {
    const hint = 'set `allow=page-errors` if that is expected'
    if (!this.block.allowsErrors) this.trouble ??= new Failure(message, { hint, excerpt: ['stack', stack] })
  }

  /** @param {import('playwright-core').Dialog} dialog */
  #answer(dialog) {
    this.#log(`${dialog.type()}: ${dialog.message()}`)
    const answer = this.answers.shift()
    if (!answer && dialog.type() === 'beforeunload') return dialog.accept()
    const hint = 'put `accept dialog` or `dismiss dialog` before the step that opens it'
    if (!answer) this.trouble ??= new Failure(`an unexpected dialog opened: "${dialog.message()}"`, { hint })
    return answer?.accepts ? dialog.accept(dialog.defaultValue()) : dialog.dismiss()
  }

  /** @param {Block} block */
  async begin(block) {
    this.block = block
    if (block.cookies) {
      await this.context.clearCookies()
      // As from a server, a cookie that breaks the browser's rules is ignored.
      await Promise.allSettled(block.cookies.map((cookie) => this.context.addCookies([cookie])))
    }
    if (block.isBlank) {
      await this.context.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '<!doctype html>' }))
      await this.page.reload()
    }
    if (block.traces) await this.context.tracing.start({ screenshots: true, snapshots: true })
  }

  #secretFields() {
    return [...this.secrets].map((text) => this.page.locator(selector({ find: 'value', text })))
  }

  /** The whole page, in base64. @param {number} timeout */
  async screenshot(timeout) {
    const options = { fullPage: true, mask: this.#secretFields(), maskColor: '#888', timeout }
    return (await this.page.screenshot({ ...options, animations: 'disabled' })).toString('base64')
  }

  /** The tree shows the value of every field, so this changes the page. */
  async #accessibilityTree() {
    for (const fields of this.#secretFields()) {
      await fields.evaluateAll((all) => all.forEach((each) => Object.assign(each, { value: '***' })))
    }
    return this.page.locator(':root').ariaSnapshot({ timeout: EVIDENCE_TIME })
  }

  /** As much as the page still gives. It is of no use afterwards. */
  async evidence() {
    const screenshot = await this.screenshot(EVIDENCE_TIME).catch(() => undefined)
    const accessibility = await Promise.race([this.#accessibilityTree().catch(() => undefined), sleep(EVIDENCE_TIME)])
    return { screenshot, accessibility, console: this.#console.join('\n'), url: this.#tabs.at(-1)?.page.url() }
  }
}

/** Whether it asks for a tab's own document. @param {import('playwright-core').Request} request */
function isForPage(request) {
  try {
    return request.isNavigationRequest() && request.frame().parentFrame() === null
  } catch {
    // The first request of a new tab has no frame yet.
    return true
  }
}
