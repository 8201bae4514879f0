/** The compiled part, `src/native`, and the worker that comes with it. */

import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

import { MontyConfigurationError, messageOf } from '../errors.js'
import type { AgentCore } from '../protocol.js'

export interface NativeMount {
  readonly hostPath: string
  readonly virtualPath: string
  readonly memoryUsageLimit: number
  close(): void
}

export interface NativePool {
  start(binaryPath: string, options: Uint8Array): Promise<Uint8Array>
  packageNames(): string[]
  close(): Promise<Uint8Array>
}

export interface NativeSession {
  readonly workerPid: number | null
  send(buffer: Uint8Array, size: number, mounts?: unknown[]): number | Uint8Array | Promise<Uint8Array>
  interrupt(abandon: boolean): void
  close(): Promise<Uint8Array>
}

interface Addon {
  Agent: new () => AgentCore
  Mount: new (host: string, virtual: string, mode: string, writeLimit?: number, memoryLimit?: number) => NativeMount
  Pool: new () => NativePool
  Session: new (pool: NativePool) => NativeSession
}

let loaded: (Addon & { binaryPath: string }) | undefined

/** A local build has both files in this package, and a release has them in a package for each platform. */
export function addon(): Addon & { binaryPath: string } {
  if (loaded) return loaded
  const platform = `${process.platform}-${process.arch}`
  try {
    const require = createRequire(import.meta.url)
    const local = fileURLToPath(new URL(`../../native/${platform}`, import.meta.url))
    const folder = existsSync(local) ? local : dirname(require.resolve(`montane-${platform}/package.json`))
    const binaryPath = join(folder, process.platform === 'win32' ? 'montane.exe' : 'montane')
    return (loaded = { ...(require(join(folder, 'montane.node')) as Addon), binaryPath })
  } catch (cause) {
    const reason = `montane's native part for ${platform}, the optional dependency montane-${platform}, does not load`
    throw new MontyConfigurationError(`${reason}: ${messageOf(cause)}`, { cause })
  }
}
