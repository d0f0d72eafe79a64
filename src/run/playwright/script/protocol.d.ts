// What specrun and the driver say to each other, one line of JSON at a time.
import type { BrowserContext, BrowserContextOptions } from 'playwright-core'

export interface Target {
  kind: 'text' | 'role' | 'testid' | 'css'
  role?: string
  text?: string
  within?: Target
}

export type State = 'checked' | 'unchecked' | 'disabled' | 'enabled' | 'focused'

export type Step =
  | { do: 'open'; url: string }
  | { do: 'reload' | 'back' | 'screenshot' | 'url' | 'title' | 'end' }
  | { do: 'click' | 'hover' | 'check' | 'uncheck' | 'see' | 'text'; target: Target }
  | { do: 'fill' | 'select' | 'upload'; target: Target; text: string; isSecret?: boolean }
  | { do: 'press'; text: string }
  | { do: 'drag'; target: Target; to: Target }
  | { do: 'see-count'; target: Target; count: number }
  | { do: 'see-state'; target: Target; state: State }
  | { do: 'viewport'; width: number; height: number }
  | { do: 'dialog'; accepts: boolean; line: number }

/** How one block is run. */
export interface Block {
  /** In milliseconds. */
  wait: number
  allowsErrors: boolean
  /** Every request gets an empty page, for `prove`. */
  isBlank: boolean
  traces: boolean
  /** Left out where the browser has them already. */
  cookies?: Parameters<BrowserContext['addCookies']>[0]
}

export type Origins = Exclude<NonNullable<BrowserContextOptions['storageState']>, string>['origins']

export type Request = { id: number; journey: number } & (
  | { do: 'launch'; package: string; fallback?: string; isHeaded: boolean }
  | { do: 'create'; origins: Origins }
  | { do: 'begin'; block: Block }
  | { do: 'trace'; path?: string }
  | { do: 'ping' }
  | { do: 'evidence' | 'storage' | 'close' }
  | Step
)

/** What is asked of the selector engine, about an element and all in it. */
export interface Query {
  find: 'text' | 'field' | 'testid' | 'css' | 'self' | 'muted' | 'holding' | 'value'
  text?: string
  isWhole?: boolean
  /** It is the target after `in`, which may be empty. */
  isScope?: boolean
}
