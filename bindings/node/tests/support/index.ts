import { type CheckoutOptions, type FeedOptions, Monty, MontyRuntimeError, type MontySession } from 'montane'
import { expect, onTestFinished } from 'vitest'

import type * as OtherHosts from './other-hosts.js'

export const inBrowser = typeof window !== 'undefined'

/** Whether the interpreter can be reached where it cannot pause. */
export const hasSharedMemory = !inBrowser || crossOriginIsolated

let pool: Promise<Monty> | undefined

/** A session that is closed when the test ends. */
export async function checkout(options?: CheckoutOptions): Promise<MontySession> {
  const session = await (await (pool ??= Monty.create({ maxProcesses: 16 }))).checkout(options)
  onTestFinished(() => session.close())
  return session
}

export async function run(code: string, options?: FeedOptions, checkoutOptions?: CheckoutOptions): Promise<unknown> {
  await using session = await checkout(checkoutOptions)
  return await session.feedRun(code, options)
}

export function as<T>(type: Function & { prototype: T }, value: unknown): T {
  expect(value).toBeInstanceOf(type)
  return value as T
}

export async function rejection(promise: Promise<unknown>): Promise<unknown> {
  const settled = await promise.then(
    (value) => ({ value }),
    (error: unknown) => ({ error }),
  )
  expect(settled).toHaveProperty('error')
  return (settled as { error: unknown }).error
}

export async function runtimeError(promise: Promise<unknown>): Promise<MontyRuntimeError> {
  return as(MontyRuntimeError, await rejection(promise))
}

/** A promise, and the function that fulfils it. */
export function latch(): [Promise<void>, () => void] {
  let open!: () => void
  return [new Promise((resolve) => (open = resolve)), open]
}

export async function otherHosts(): Promise<typeof OtherHosts> {
  const ofNode = './other-hosts.js'
  if (!inBrowser) return (await import(/* @vite-ignore */ ofNode)) as typeof OtherHosts
  const commands = (await import('vitest/browser')).commands as unknown as Record<string, Function>
  const bound =
    (name: string) =>
    (_: unknown, ...args: unknown[]) =>
      commands[name]!(...args) as never
  return { runElsewhere: bound('runElsewhere'), readFiles: bound('readFiles') }
}

export async function readFiles(folder: string, ending: string): Promise<[name: string, bytes: Uint8Array][]> {
  const files = await (await otherHosts()).readFiles(null, folder, ending)
  return Object.entries(files).map(([name, text]) => [name, Uint8Array.from(atob(text), (char) => char.charCodeAt(0))])
}
