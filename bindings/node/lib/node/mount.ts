import '../disposal.js'

import { checked, type Checks, choice, count, liftable, text } from '../checks.js'
import { messageOf } from '../errors.js'
import type { Mount } from '../options.js'
import { addon, type NativeMount } from './addon.js'

/** `overlay` keeps writes in memory until the feed ends. `read-write` lets them reach the host. */
export type MountMode = 'read-only' | 'read-write' | 'overlay'

export interface MountOptions {
  hostPath: string
  virtualPath: string
  /** By default `overlay`. Keep code and configuration out of a `read-write` directory. */
  mode?: MountMode | undefined
  /** What one feed may write. */
  writeBytesLimit?: number | null | undefined
  /** What the overlay and one reply may take together; by default 50 MB. */
  memoryUsageLimit?: number | undefined
}

const CHECKS: Checks<MountOptions> = {
  hostPath: text,
  virtualPath: text,
  mode: choice('overlay', 'read-only', 'read-write'),
  writeBytesLimit: liftable(count),
  memoryUsageLimit: count,
}

const opened = new WeakMap<MountDir, NativeMount>()

/** A host directory that appears in the sandbox. It is opened at once, and no path, link or rename leads out of it. */
export class MountDir implements Mount, Disposable {
  /** The canonical path that the directory had when it was opened. */
  readonly hostPath: string
  readonly virtualPath: string
  readonly mode: MountMode
  readonly writeBytesLimit: number | null
  readonly memoryUsageLimit: number

  constructor(options: MountOptions) {
    const given: Partial<MountOptions> = checked('options', options, CHECKS)
    const { hostPath, virtualPath, mode = 'overlay', writeBytesLimit = null, memoryUsageLimit } = given
    if (hostPath === undefined || virtualPath === undefined)
      throw new TypeError('a mount needs hostPath and virtualPath')
    const { Mount } = addon()
    let native
    try {
      native = new Mount(hostPath, virtualPath, mode, writeBytesLimit ?? undefined, memoryUsageLimit)
    } catch (cause) {
      throw new TypeError(messageOf(cause), { cause })
    }
    opened.set(this, native)
    this.hostPath = native.hostPath
    this.virtualPath = native.virtualPath
    this.mode = mode
    this.writeBytesLimit = writeBytesLimit
    this.memoryUsageLimit = native.memoryUsageLimit
  }

  /** Refuses new feeds. One that is running keeps the directory until it ends. */
  close(): void {
    opened.get(this)?.close()
    opened.delete(this)
  }

  [Symbol.dispose](): void {
    this.close()
  }
}

/** @internal */
export function nativeMount(mount: unknown): NativeMount {
  if (!(mount instanceof MountDir)) throw new TypeError('mount must be a MountDir or an array of them')
  const native = opened.get(mount)
  if (!native) throw new RangeError(`the mount at ${mount.virtualPath} is closed`)
  return native
}
