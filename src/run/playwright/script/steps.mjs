// What each step does.
import { setTimeout as sleep } from 'node:timers/promises'
import { engine } from './engine.mjs'
import { Failure } from './failure.mjs'
import { Missing, find, only, spell } from './targets.mjs'

/**
 * @typedef {import('./journey.mjs').Journey} Journey
 * @typedef {import('./protocol.js').Target} Target
 * @typedef {import('playwright-core').Locator} Locator
 */

/** A short `wait` is about the page, and must not cut off a click on a busy machine. */
const LEAST_ACTION_TIME = 3000
/** How long a block's end waits for what its last step set off. */
const LAST_WAIT = 1000
/** Nor may a short `wait` let `see no` pass before the page's data has arrived. */
const LEAST_LOADING_TIME = 5000
const LONGEST_PAUSE = 100

/**
 * Tries until it holds. The last try starts after the wait is over, so that a slow machine takes nothing from the wait.
 * @template T
 * @param {Journey} journey @param {() => Promise<T>} attempt
 */
async function until(journey, attempt) {
  const deadline = Date.now() + journey.block.wait
  for (let pause = 10; ; pause = Math.min(pause * 2, LONGEST_PAUSE)) {
    const isLast = Date.now() >= deadline
    try {
      return await attempt()
    } catch (thrown) {
      const failure = Failure.of(thrown)
      if (isLast || journey.trouble || failure.details.isError) {
        if (failure instanceof Missing) await failure.explain().catch(() => {})
        throw failure
      }
    }
    await sleep(pause)
  }
}

/** @param {Journey} journey @param {Target} target @param {number} count */
function seeCount(journey, target, count) {
  const deadline = Date.now() + Math.max(journey.block.wait, LEAST_LOADING_TIME)
  return until(journey, async () => {
    if (!(await journey.tab.settle(deadline))) throw new Failure('the page is still loading')
    const found = await find(journey.page, target, { isUnwanted: count === 0 })
    if (found.count === 0 && count > 0) throw new Missing(found)
    if (found.count !== count) {
      const matches = `${spell(target)} has ${found.count} ${found.count === 1 ? 'match' : 'matches'}`
      throw new Missing(found, count === 0 ? `${spell(target)} is there` : `${matches}, expected ${count}`)
    }
    if (count === 0 && !target.within && (await journey.page.evaluate(isBlank))) throw new Failure('the page is blank')
  })
}

/** Runs in the page. */
function isBlank() {
  const all = [...document.querySelectorAll('body *')]
  const isDrawn = (/** @type {Element} */ each) => each.shadowRoot || each.matches('img, svg, canvas, video, iframe, input, textarea, button')
  return !(document.body?.innerText ?? document.documentElement?.textContent)?.trim() && !all.some((each) => isDrawn(each) && each.checkVisibility())
}

/**
 * Runs in the page. Where a style changes the letter case, both spellings count.
 * @param {HTMLElement | SVGElement} element @param {ReturnType<typeof engine>} eyes
 */
function reading(element, eyes) {
  if (element instanceof HTMLSelectElement) return { texts: [[...element.selectedOptions].map((option) => option.label).join(', ')] }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return { texts: [element.value], isPassword: element.type === 'password' }
  }
  const written = eyes.textOf(element)
  const styled = element instanceof HTMLElement ? element.innerText : written
  const [a, b] = [styled, written].map((text) => text.replace(/\s+/g, '').toUpperCase())
  return { texts: a === b ? [styled, written] : [written] }
}

/** Runs in the page. @param {Element} element */
function isMixed(element) {
  const box = element.closest('label')?.control ?? element
  return box.matches('[type=checkbox]:indeterminate, [aria-checked=mixed i]')
}

/** @type {Record<import('./protocol.js').State, (one: Locator, options: { timeout: number }) => Promise<boolean>>} */
const STATES = {
  checked: async (one, options) => (await one.isChecked(options)) && !(await one.evaluate(isMixed, undefined, options)),
  unchecked: async (one, options) => !(await one.isChecked(options)) && !(await one.evaluate(isMixed, undefined, options)),
  disabled: (one, options) => one.isDisabled(options),
  enabled: (one, options) => one.isEnabled(options),
  focused: (one, options) => one.evaluate((element) => element.matches(':focus'), undefined, options),
}

/** @param {Journey} journey @param {import('./protocol.js').Step} step @returns {Promise<unknown>} */
export async function perform(journey, step) {
  const options = { timeout: Math.max(journey.block.wait, LEAST_ACTION_TIME) }
  /** @param {Target} target @param {boolean} [isField] */
  const one = (target, isField) => until(journey, () => only(journey.page, target, isField))
  switch (step.do) {
    case 'open':
      return void (await journey.page.goto(step.url))
    case 'reload':
      // What the last step sent must arrive, or the reload would lose it by chance.
      await journey.tab.settle(Date.now() + LAST_WAIT)
      return void (await journey.page.reload())
    case 'back':
      await journey.page.goBack()
      if (journey.page.url() === 'about:blank') throw new Failure('there is no earlier page')
      return
    case 'click':
    case 'hover':
      return (await one(step.target))[step.do](options)
    case 'check':
    case 'uncheck':
      return (await one(step.target, true))[step.do](options)
    case 'press':
      return journey.page.keyboard.press(step.text)
    case 'fill': {
      const field = await one(step.target, true)
      const isPassword = (await field.getAttribute('type', options))?.toLowerCase() === 'password'
      if (isPassword) journey.passwords.push(step.text)
      if ((isPassword || step.isSecret) && step.text) journey.secrets.add(step.text)
      return field.fill(step.text, options)
    }
    case 'select':
      return until(journey, async () => {
        const field = await only(journey.page, step.target, true)
        const names = await field.locator('option').evaluateAll((all) => all.map((each) => /** @type {HTMLOptionElement} */ (each).label))
        const fitting = names.includes(step.text) ? [step.text] : names.filter((name) => name.includes(step.text))
        if (fitting.length === 1) return field.selectOption({ label: fitting[0] }, options)
        if (fitting.length > 1) throw new Failure(`"${step.text}" matches ${fitting.length} options`, { excerpt: ['matches', fitting.join('\n')] })
        const hint = names.length === 0 ? '`select` is for a <select>; open any other list with `click`' : undefined
        throw new Failure(`there is no option "${step.text}"`, { hint, instead: { label: 'nearest options', wanted: step.text, names } })
      })
    case 'upload': {
      const field = await one(step.target, true)
      if (await field.evaluate((element) => element.matches('input[type=file], label, label *'), undefined, options)) {
        return field.setInputFiles(step.text, options)
      }
      const opened = journey.page.waitForEvent('filechooser', options).catch(() => undefined)
      await field.click(options)
      const chooser = await opened
      if (!chooser) throw new Failure(`${spell(step.target)} takes no file`)
      return chooser.setFiles(step.text, options)
    }
    case 'drag':
      return (await one(step.target)).dragTo(await one(step.to), options)
    case 'see':
      return until(journey, async () => {
        const found = await find(journey.page, step.target)
        if (found.count === 0) throw new Missing(found)
      })
    case 'see-count':
      return seeCount(journey, step.target, step.count)
    case 'text': {
      const read = async () => (await only(journey.page, step.target, true)).evaluate(reading, await journey.page.evaluateHandle(engine), options)
      const { texts, isPassword } = await until(journey, read)
      if (isPassword) journey.passwords.push(...texts)
      return texts
    }
    case 'see-state':
      return until(journey, async () => {
        if (!(await STATES[step.state](await only(journey.page, step.target, true), options))) throw new Failure(`it is not ${step.state}`)
      })
    case 'title':
      return [await until(journey, () => journey.page.evaluate(() => document.title))]
    case 'url':
      return [journey.page.url()]
    case 'screenshot':
      await journey.tab.settle(Date.now() + LAST_WAIT)
      return journey.screenshot(0)
    case 'viewport':
      return journey.page.setViewportSize({ width: step.width, height: step.height })
    case 'dialog':
      return void journey.answers.push(step)
    case 'end':
      await until(journey, async () => {
        const hint = 'this step comes before the one that opens the dialog'
        if (journey.answers.length > 0) throw new Failure('no dialog opened', { line: journey.answers[0].line, hint })
      })
      if (!(await journey.tab.settle(Date.now() + LAST_WAIT))) await journey.tab.settle(Date.now() + journey.block.wait)
      return journey.context.cookies()
  }
}
