// From a target to the elements that it matches, and to words about what the page has instead.
import { Failure } from './failure.mjs'

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('playwright-core').Locator} Locator
 * @typedef {import('./protocol.js').Target} Target
 * @typedef {import('./protocol.js').Query} Query
 * @typedef {{ isField?: boolean, isScope?: boolean, isUnwanted?: boolean }} How
 * @typedef {{ target: Target, scope: Page | Locator, locator: Locator, count: number }} Found
 */

const MOST_LISTED = 10

/** Nothing of a text is left that Playwright would read as a selector's syntax. @param {Query} query */
export const selector = (query) => `specrun=${encodeURIComponent(JSON.stringify(query)).replaceAll("'", '%27')}`

/** Playwright ignores the letter case of a string, but not of an expression. @param {string} text */
function literal(text) {
  const escaped = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  return text.trim().split(/\s+/).map((word) => word.replace(/\W/g, escaped)).join('\\s+')
}

/** @param {Target} target */
const roleOf = (target) => /** @type {Parameters<Page['getByRole']>[0]} */ (target.role)

/** @param {Page | Locator} scope @param {Target} target @param {How & { isWhole?: boolean }} how */
function locate(scope, target, { isField, isUnwanted, ...how }) {
  const { kind, text } = target
  if (kind !== 'role') return scope.locator(selector({ find: kind === 'text' && isField ? 'field' : kind, text, ...how }))
  /** @param {boolean} includeHidden */
  function byRole(includeHidden) {
    /** @param {RegExp} [name] */
    const called = (name) => scope.getByRole(roleOf(target), { name, includeHidden })
    if (text === undefined) return called()
    // A list item or an alert has no name, and goes by its text.
    const unnamed = called(/^$/).locator(selector({ find: 'holding', text, ...how }))
    return called(new RegExp(how.isWhole ? `^${literal(text)}$` : literal(text))).or(unnamed)
  }
  // An open dialog often hides the page behind it from screen readers, but that page is still there to see.
  const all = isUnwanted ? byRole(false).or(byRole(true).locator(selector({ find: 'muted' }))) : byRole(false)
  return all.locator(selector({ find: 'self', ...how }))
}

/**
 * Looks once. It throws if the target after `in` is not there.
 * @param {Page} page @param {Target} target @param {How} [how]
 * @returns {Promise<Found>}
 */
export async function find(page, target, how = {}) {
  /** @type {Page | Locator} */
  let scope = page
  if (target.within) {
    const outer = await find(page, target.within, { isScope: true, isUnwanted: how.isUnwanted })
    if (outer.count === 0) throw new Missing(outer)
    scope = outer.locator
  }
  const locator = locate(scope, target, how)
  const count = await locator.count()
  if (count > 1 && target.text !== undefined) {
    const whole = locate(scope, target, { ...how, isWhole: true })
    const wholes = await whole.count()
    if (wholes > 0) return { target, scope, locator: whole, count: wholes }
  }
  return { target, scope, locator, count }
}

/** @param {Target} target @returns {string} */
export function spell({ kind, role, text, within }) {
  const words = [kind === 'text' ? undefined : (role ?? kind), text === undefined ? undefined : `"${text}"`, within && `in ${spell(within)}`]
  return words.filter(Boolean).join(' ')
}

/** The matches, as in `button "Save"`. @param {Locator} locator @param {number} count */
async function list(locator, count) {
  /** @param {unknown} _ @param {number} place */
  const describe = async (_, place) => {
    const tree = await locator.nth(place).ariaSnapshot({ timeout: 1000 }).catch(() => '')
    return tree.split('\n').slice(0, 2).map((line) => line.replace(/^\s*- (text: )?/, '')).join(' ').replace(/: \/.*/, '')
  }
  const lines = await Promise.all(Array.from({ length: Math.min(count, MOST_LISTED) }, describe))
  return [...lines, ...(count > MOST_LISTED ? [`and ${count - MOST_LISTED} more`] : [])].join('\n')
}

/** A wrong number of matches. To explain it takes time, so that is left until the wait is over. */
export class Missing extends Failure {
  /** @param {Found} found @param {string} [message] @param {string} [hint] */
  constructor(found, message = `there is no ${spell(found.target)}`, hint = undefined) {
    super(message, { hint })
    this.found = found
  }

  async explain() {
    const { target, scope, locator, count } = this.found
    if (count > 0) {
      this.details.excerpt = ['matches', await list(locator, count)]
      return
    }
    const [wanted, area] = [target.text ?? '', 'goto' in scope ? scope.locator('body') : scope]
    if (target.kind === 'role') {
      const all = locate(scope, { kind: 'role', role: target.role }, {})
      const names = await Promise.all((await all.all()).slice(0, 50).map((each) => list(each, 1)))
      this.details.instead = { label: `nearest of the role ${target.role}`, wanted: `${target.role} "${wanted}"`, names }
      const hidden = scope.getByRole(roleOf(target), { name: new RegExp(literal(wanted)), includeHidden: true })
      if ((await hidden.count()) > 0) this.details.hint = 'the page has it, but it is not visible'
      else if (names.length === 0) this.details.hint = `no ${target.role} is visible there at all`
    } else if (target.kind === 'testid') {
      const names = await area.locator('[data-testid]').evaluateAll((all) => all.map((each) => each.getAttribute('data-testid') ?? ''))
      this.details.instead = { label: 'nearest test ids', wanted, names }
    } else if (target.kind === 'text') {
      const labels = await area.locator('[aria-label]:visible, [placeholder]:visible').evaluateAll((all) =>
        all.map((each) => each.getAttribute('aria-label') ?? each.getAttribute('placeholder') ?? ''))
      const lines = (await area.allInnerTexts()).flatMap((text) => text.split(/[\n\t]/))
      this.details.instead = { label: 'nearest texts', wanted, names: [...lines, ...labels].slice(0, 2000) }
      if ((await scope.getByText(new RegExp(literal(wanted))).count()) > 0) this.details.hint ??= 'the page has this text, but it is not visible'
    }
  }
}

/** The one match of a target. @param {Page} page @param {Target} target @param {boolean} [isField] */
export async function only(page, target, isField = false) {
  let found = await find(page, target, { isField })
  if (found.count === 0 && isField) found = await find(page, target)
  if (found.count === 0) throw new Missing(found)
  if (found.count > 1) {
    throw new Missing(found, `${spell(target)} has ${found.count} matches`, 'choose one with its role, its whole name, or `in`')
  }
  return found.locator
}
