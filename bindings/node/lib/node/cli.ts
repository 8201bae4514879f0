#!/usr/bin/env node
/** The `montane` command that npm installs, which runs the executable of the native package. */

import { spawn } from 'node:child_process'
import { constants } from 'node:os'

import { messageOf } from '../errors.js'
import { addon } from './addon.js'

function fail(error: unknown): never {
  console.error(`montane: ${messageOf(error)}`)
  process.exit(2)
}

try {
  const child = spawn(addon().binaryPath, process.argv.slice(2), { stdio: 'inherit' })
  // On Windows, `kill` would end the child at once, and Ctrl-C reaches it anyway.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => process.platform === 'win32' || child.kill(signal))
  }
  child.on('error', fail)
  child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status))
} catch (error) {
  fail(error)
}
