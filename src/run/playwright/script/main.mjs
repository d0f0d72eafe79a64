// Drives one browser for specrun, which sends requests on stdin, a socket, and reads the replies there.
import { realpathSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { Socket } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { engine } from './engine.mjs'
import { Failure } from './failure.mjs'
import { Journey } from './journey.mjs'
import { perform } from './steps.mjs'

/** @typedef {import('./protocol.js').Request} Request */

/** @type {import('playwright-core').Browser} */
let browser
/** @type {Map<number, Promise<Journey>>} */
const journeys = new Map()

/** The packages lead to one another, and the last loads quickest. @param {string} folder @returns {typeof import('playwright-core')} */
function load(folder) {
  const from = createRequire(join(realpathSync(folder), 'package.json'))
  const inner = { '@playwright/test': 'playwright', playwright: 'playwright-core' }[String(from('./package.json').name)]
  return inner ? load(join(from.resolve(`${inner}/package.json`), '..')) : from('./')
}

/** It says whether there was a browser to start. @param {Request & { do: 'launch' }} request */
async function launch(request) {
  const { chromium, selectors } = load(request.package)
  await selectors.register('specrun', engine, { contentScript: true })
  for (const executablePath of new Set([undefined, request.fallback])) {
    try {
      browser = await chromium.launch({ headless: !request.isHeaded, executablePath })
      browser.on('disconnected', leave)
      return true
    } catch (thrown) {
      const text = String(thrown)
      if (executablePath === undefined && (request.fallback || /Executable doesn't exist/.test(text))) continue
      throw new Failure(Failure.of(thrown).message, { excerpt: ['output', text.match(/(?<=\[err\] ).*|(?<=║ )\w.*?(?= *║)/g)?.slice(0, 20).join('\n') ?? ''] })
    }
  }
  return false
}

/** @param {Request} request @param {Journey | undefined} journey @returns {Promise<unknown>} */
async function serve(request, journey) {
  switch (request.do) {
    case 'launch':
      return launch(request)
    case 'ping':
      return (await browser.newBrowserCDPSession()).detach()
    case 'create':
      journeys.set(request.journey, Journey.create(browser, request.origins))
      return void (await journeys.get(request.journey))
  }
  if (!journey) throw new Failure('the page is closed', { isError: true })
  switch (request.do) {
    case 'begin':
      return journey.begin(request.block)
    case 'evidence':
      return journey.evidence()
    case 'trace':
      return journey.context.tracing.stop({ path: request.path })
    case 'storage':
      return (await journey.context.storageState({ indexedDB: true })).origins
    case 'close':
      journeys.delete(request.journey)
      journey.trouble ??= new Failure('the page is closed')
      // The next journey need not wait for this.
      return void journey.context.close().catch(() => {})
    default: {
      // What went wrong by itself is the cause of whatever the step then found.
      const value = await perform(journey, request).catch((thrown) => Promise.reject(journey.trouble ?? thrown))
      if (journey.trouble) throw journey.trouble
      return value
    }
  }
}

/** @param {Request} request */
async function reply(request) {
  const journey = await journeys.get(request.journey)?.catch(() => undefined)
  const result = await serve(request, journey).then(
    (value) => ({ value }),
    (thrown) => ({ failure: { message: Failure.of(thrown).message, ...Failure.of(thrown).details } }),
  )
  // Half of a surrogate pair is no text to specrun.
  const text = JSON.stringify({ id: request.id, passwords: journey?.passwords.splice(0), ...result }, (_, value) =>
    typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value)
  socket.write(`${text}\n`)
}

/** Playwright kills the browser when this process exits. The folder goes after that, since specrun may have been killed. */
function leave() {
  process.on('exit', () => rmSync(new URL('.', import.meta.url), { recursive: true, force: true, maxRetries: 3 }))
  process.exit()
}

const socket = new Socket({ fd: 0 }).on('error', leave).on('end', leave)
createInterface({ input: socket, crlfDelay: Infinity }).on('line', (line) => reply(JSON.parse(line, (_, value) => value ?? undefined))).on('error', leave)
