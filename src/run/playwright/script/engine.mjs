/**
 * A selector engine, which runs in the page and so can use nothing from outside this function. Playwright's own
 * `getByText` also reads hidden text, and takes a label and its control for two matches.
 */
export function engine() {
  const FIELD = 'input, textarea, select, [contenteditable], [role=textbox], [role=checkbox], [role=radio], [role=switch], [role=combobox]'
  /** @param {string} text */
  const tidy = (text) => text.replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim()

  /** @param {Element} element @returns {Node[]} */
  function children(element) {
    if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) return element.assignedNodes()
    if (element instanceof HTMLDetailsElement && !element.open) return [...element.querySelectorAll(':scope > summary')]
    return element.matches('select, textarea, iframe, canvas, video, noscript') ? [] : [...(element.shadowRoot ?? element).childNodes]
  }

  /** @param {Element} element @returns {Element[]} */
  const below = (element) => children(element).flatMap((child) => (child instanceof Element ? [child, ...below(child)] : []))

  /** A transparent input counts, since pages draw their own box under one. @param {Element} element @returns {boolean} */
  function isRendered(element) {
    const { display, visibility } = getComputedStyle(element)
    const owner = element instanceof HTMLOptionElement ? element.closest('select') : null
    if (owner) return isRendered(owner)
    if (display === 'contents') return visibility === 'visible' && (!element.parentElement || isRendered(element.parentElement))
    return element.checkVisibility({ visibilityProperty: true, opacityProperty: !element.matches('input, select') })
  }

  /** @param {Element} element @returns {boolean} */
  function hasSize(element) {
    const { width, height } = (element.closest('select') ?? element).getBoundingClientRect()
    if (width > 0 && height > 0) return true
    const spills = (/** @type {Node} */ child) => (child instanceof Element ? hasSize(child) : tidy(child.textContent ?? '') !== '')
    return !isFolded(element) && children(element).some((child) => !(child instanceof Comment) && spills(child))
  }

  /** Whether it cuts off all that it holds, as a closed accordion does. @param {Element} element */
  function isFolded(element) {
    const { overflow, display } = getComputedStyle(element)
    if (overflow === 'visible' || display === 'contents' || element.matches('html, body')) return false
    const { width, height } = element.getBoundingClientRect()
    return width === 0 || height === 0
  }

  /** @param {Element | null} element @returns {boolean} */
  const isInFolded = (element) =>
    element !== null && (isFolded(element) || (getComputedStyle(element).position !== 'fixed' && isInFolded(element.parentElement)))

  /** Transparent letters still show through a background, an outline or a shadow. @param {Element} element */
  function hasInk(element) {
    const style = getComputedStyle(element)
    if (style.fontSize === '0px') return false
    if (!/^rgba\(.*, 0\)$|\/ 0\)$/.test(style.webkitTextFillColor) || element instanceof SVGElement) return true
    return style.textShadow !== 'none' || style.webkitTextStrokeWidth !== '0px' || isPaintedThrough(element)
  }

  /** @param {Element | null} element @returns {boolean} */
  const isPaintedThrough = (element) =>
    element !== null && (getComputedStyle(element).backgroundClip.includes('text') || isPaintedThrough(element.parentElement))

  /** @type {Map<Element, string>} What each element shows, for the length of one query. */
  const texts = new Map()

  /** @param {Element} element @returns {string} */
  function textOf(element) {
    let shown = texts.get(element)
    if (shown !== undefined) return shown
    const { display } = getComputedStyle(element)
    const showsOwn = display !== 'none' && isRendered(element) && hasInk(element)
    /** @param {Node} node */
    const part = (node) => (node instanceof Element ? textOf(node) : node instanceof Text && (showsOwn || !node.data.trim()) ? node.data : '')
    const isButton = showsOwn && element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type)
    shown = display === 'none' || isFolded(element) ? '' : isButton ? element.value : children(element).map(part).join('')
    if (!/^(inline|contents|none)$/.test(display) || element.matches('br')) shown = ` ${shown} `
    texts.set(element, shown)
    return shown
  }

  /** @param {Element | Document} start @param {string} selector @returns {Element[]} */
  function queryAll(start, selector) {
    /** @type {import('./protocol.js').Query} */
    const { find, text = '', isWhole, isScope } = JSON.parse(decodeURIComponent(selector))
    const root = start instanceof Document ? start.documentElement : start
    const wanted = tidy(text)
    texts.clear()

    /** @param {Element} element */
    const isVisible = (element) => isRendered(element) && (isScope || hasSize(element)) && !isInFolded(element.parentElement)
    /** @param {string | null | undefined} actual */
    const fits = (actual) => !!actual && (isWhole ? tidy(actual) === wanted : tidy(actual).includes(wanted))

    /** The innermost elements that show the text. @param {Element} element @returns {Element[]} */
    function showing(element) {
      if (!tidy(textOf(element)).includes(wanted)) return []
      const inner = children(element).flatMap((child) => (child instanceof Element ? showing(child) : []))
      return inner.length > 0 ? inner : fits(textOf(element)) ? [element] : []
    }

    /** What a label's text stands for. @param {Element} element @param {Element[]} all */
    function labelled(element, all) {
      const label = element.closest('label, a, button')
      if (label instanceof HTMLLabelElement && label.control && isVisible(label.control)) return label.control
      /** @param {Element} each */
      const isNamedByIt = (each) => each.getAttribute('aria-labelledby')?.split(/\s+/).includes(element.id)
      return (element.id && all.find((each) => isNamedByIt(each) && (isScope || each.matches(FIELD)) && isVisible(each))) || element
    }

    /** The names that an element has apart from its text. @param {Element} element */
    function names(element) {
      const own = ['aria-label', 'placeholder', 'alt'].map((name) => element.getAttribute(name))
      return element instanceof HTMLSelectElement ? [...own, ...[...element.selectedOptions].map((option) => option.label)] : own
    }

    function byText() {
      const all = below(root)
      const named = all.filter((each) => names(each).some(fits) && isVisible(each))
      const shown = showing(root).filter(isVisible).map((each) => labelled(each, all))
      // A button that holds a picture or a text of its own name is one match.
      const isPart = (/** @type {Element} */ each) => named.some((other) => other !== each && other === each.closest('a, button'))
      return [...new Set([...shown, ...named])].filter((each) => !isPart(each))
    }

    switch (find) {
      case 'text':
        return byText()
      case 'field':
        return byText().filter((each) => each.matches(FIELD) || each.closest('label')?.control)
      case 'testid':
        return below(root).filter((each) => each.getAttribute('data-testid') === text && isVisible(each))
      case 'css':
        return [root, ...below(root)].filter((each) => each.matches(text) && each !== start && isVisible(each))
      case 'value':
        return below(root).filter((each) => 'value' in each && each.value === text && each.matches('input, textarea'))
      case 'self':
        return [root].filter(isVisible)
      case 'muted':
        return root.closest('[aria-hidden=true i], [inert]') ? [root] : []
      case 'holding':
        return showing(root).length > 0 ? [root] : []
    }
  }

  /** @param {Element | Document} start @param {string} selector */
  const query = (start, selector) => queryAll(start, selector)[0] ?? null
  return { query, queryAll, textOf }
}
