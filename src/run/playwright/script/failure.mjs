/** Why a step did not hold. specrun adds the step and its line. */
export class Failure extends Error {
  /**
   * @param {string} message
   * @param {object} [details]
   * @param {boolean} [details.isError] The step could not be tried, which says nothing of the product.
   * @param {string} [details.hint]
   * @param {number} [details.line] Where it is about another step than the one that ran.
   * @param {[string, string]} [details.excerpt] A label and a text.
   * @param {{ label: string, wanted: string, names: string[] }} [details.instead] What the page has instead.
   */
  constructor(message, details = {}) {
    super(message)
    this.details = details
  }

  /** @param {unknown} thrown */
  static of(thrown) {
    if (thrown instanceof Failure) return thrown
    // oxlint-disable-next-line no-control-regex -- Playwright colours its log.
    const text = (thrown instanceof Error ? thrown.message : String(thrown)).replace(/\x1b\[\d+m/g, '')
    const message = text.split('\n')[0].replace(/^\w+\.\w+: (\w*Error: )*/, '')
    const reasons = [...text.matchAll(/- (element is (?:not|outside) .*|.* intercepts pointer events|did not find some options)/g)]
    const reason = reasons.at(-1)?.[1].replace(/^element/, 'it').replace(/(.*) intercepts pointer events/, 'it is covered by $1')
    const isError = /Unknown key|is not a valid selector|Target crashed|Page crashed|net::ERR_(?!HTTP_RESPONSE|TOO_MANY)/.test(message)
    return new Failure(reason ?? message, { isError })
  }
}
