// What a page is still busy with. Until that is done, the absence of a thing shows nothing.
import { setTimeout as sleep } from 'node:timers/promises'

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('playwright-core').Request} Request
 * @typedef {{ __specrunTimers?: (isFirst: boolean) => Promise<boolean> }} Watched
 */

/** How many things, each started by the one before, are waited for. A page that polls would never be done. */
const ROUNDS = 6

/** Runs in each page before its own scripts, and keeps count of its short timers and animations. */
export function watchTimers() {
  // A new tab keeps its window when its first document arrives.
  if (Object.hasOwn(window, '__specrunTimers')) return
  const LONGEST = 1000
  const [set, repeat, clear] = [window.setTimeout.bind(window), window.setInterval.bind(window), window.clearTimeout.bind(window)]
  /** @type {Map<unknown, number>} When each is first due. */
  const due = new Map()
  /** @type {Map<unknown, number>} The delays of those that repeat. */
  const periods = new Map()
  /** @param {Window["setTimeout"]} start */
  const watched = (start) => (/** @type {TimerHandler} */ handler, delay = 0, /** @type {unknown[]} */ ...rest) => {
    const [id, length] = [start(handler, delay, ...rest), Number(delay) || 0]
    if (length <= LONGEST) {
      due.set(id, performance.now() + length)
      set(() => due.delete(id), length)
      if (start === repeat) periods.set(id, length)
    }
    return id
  }
  /** @param {number} [id] */
  const forget = (id) => {
    due.delete(id)
    periods.delete(id)
    clear(id)
  }
  Object.assign(window, { setTimeout: watched(set), setInterval: watched(repeat), clearTimeout: forget, clearInterval: forget })
  /** @param {Animation} animation */
  const timeLeft = (animation) => Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime)
  /** What repeats is never done, so it gets one more turn, and only in the first round. @param {boolean} isFirst */
  const value = async (isFirst) => {
    const animations = document.getAnimations().filter((each) => each.playState === 'running').map(timeLeft)
    const timers = [...due.values()].map((time) => time - performance.now())
    const lengths = [...timers, ...animations.filter((left) => left <= LONGEST), ...(isFirst ? periods.values() : [])]
    await new Promise((done) => set(done, lengths.reduce((a, b) => Math.max(a, b), 0) + 1))
    return lengths.length > 0 || due.size > 0
  }
  Object.defineProperty(window, '__specrunTimers', { value })
}

export class Activity {
  /** @type {Set<Request>} */
  #open = new Set()
  /** @type {Set<string>} Paths that kept a request open through a whole wait, as long polling does. */
  #endless = new Set()
  #started = 0

  /** @param {Page} page */
  constructor(page) {
    this.page = page
    page.on('request', (request) => {
      if (!/^(document|script|stylesheet|xhr|fetch)$/.test(request.resourceType())) return
      this.#open.add(request)
      this.#started += 1
    })
    page.on('requestfinished', (request) => this.#open.delete(request))
    page.on('requestfailed', (request) => this.#open.delete(request))
    page.on('response', (response) => {
      const request = response.request()
      if (response.headers()['content-type']?.startsWith('text/event-stream')) this.#open.delete(request)
      // The requests of the document that is replaced may never be reported as ended.
      if (this.isOwn(request) && response.status() !== 204) this.#open = new Set([request])
    })
  }

  /** Whether it asks for the page itself. @param {Request} request */
  isOwn(request) {
    return request.isNavigationRequest() && request.frame() === this.page.mainFrame()
  }

  /** Waits for the page's requests and short timers. It says whether the page itself has arrived. @param {number} deadline */
  async settle(deadline) {
    const path = (/** @type {Request} */ request) => request.url().split('?')[0]
    const isData = (/** @type {Request} */ request) => /^(xhr|fetch)$/.test(request.resourceType())
    const open = () => [...this.#open].filter((request) => !(isData(request) && this.#endless.has(path(request))))
    const began = Date.now()
    for (let round = 0; round < ROUNDS; round += 1) {
      const [awaited, started] = [open(), this.#started]
      while (awaited.some((request) => this.#open.has(request)) && Date.now() < deadline) await sleep(10)
      if (Date.now() >= deadline && round > 0) break
      if (Date.now() >= deadline && deadline - began > 1000) {
        awaited.filter((request) => this.#open.has(request)).forEach((request) => this.#endless.add(path(request)))
      }
      // A page that is being replaced answers nothing until the next one has arrived.
      if (open().some((request) => this.isOwn(request))) continue
      const timers = (/** @type {boolean} */ isFirst) => /** @type {Watched} */ (window).__specrunTimers?.(isFirst)
      const hadTimers = await this.page.evaluate(timers, round === 0).catch(() => true)
      if (!hadTimers && awaited.length === 0 && started === this.#started) break
    }
    return open().every((request) => isData(request) || (request.isNavigationRequest() && !this.isOwn(request)))
  }
}
