import { Monty, MontyConfigurationError } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, rejection, run } from '../support/index.js'

test.for<[string, () => Promise<unknown>]>([
  ['has no mounts', () => run('1', { mount: { hostPath: '.', virtualPath: '/in', close() {} } })],
  ['has no type checker', () => checkout({ typeCheck: true })],
  ['starts no processes', () => Monty.create({ binaryPath: 'montane' })],
  ['cannot load', () => Monty.create({ wasmUrl: '/absent.wasm' })],
])('it says that it %s', async ([words, attempt]) => {
  expect(as(MontyConfigurationError, await rejection(attempt())).message).toContain(words)
})
