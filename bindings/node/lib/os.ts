/** The `os` callback, and its replies. */

/** The reply with which a handler declines a call. */
export const NOT_HANDLED: unique symbol = Symbol.for('montane.notHandled')

/** Gives the reply, `NOT_HANDLED`, or a promise of either. Paths are absolute POSIX paths, as strings. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- their types follow from `functionName`
export type OsHandler = (functionName: string, args: any[], kwargs: Record<string, any>) => unknown

/** The reply to `open`, and what an open file becomes when it leaves the sandbox. It holds no descriptor. */
export class MontyFileHandle {
  /** In its canonical form: `rt` is `r`, and `r+b` is `rb+`. */
  readonly mode: string
  readonly position: number

  constructor(
    readonly path: string,
    mode: string,
    { position = 0 }: { position?: number } = {},
  ) {
    this.mode = ['r', 'w', 'x', 'a', 'b', '+'].filter((letter) => mode.includes(letter)).join('')
    const dropped = mode.includes('t') && !this.binary ? 1 : 0
    if (!/^[rwxa]b?\+?$/.test(this.mode) || this.mode.length + dropped !== mode.length) {
      throw new RangeError(`invalid mode: '${mode}'`)
    }
    if (!Number.isSafeInteger(position) || position < 0) throw new RangeError(`invalid position: ${position}`)
    this.position = position
  }

  get binary(): boolean {
    return this.mode.includes('b')
  }

  get readable(): boolean {
    return /[r+]/.test(this.mode)
  }

  get writable(): boolean {
    return /[wxa+]/.test(this.mode)
  }
}

export interface StatOptions {
  /** The permission bits. */
  mode?: number
  /** In seconds since the epoch; by default, now. */
  mtime?: number
}

/** The reply to `Path.stat` for a regular file: the ten fields of `os.stat_result`. */
export function fileStat(size: number, { mode = 0o644, mtime = Date.now() / 1000 }: StatOptions = {}): number[] {
  return [0o100000 | mode, 0, 0, 1, 0, 0, size, mtime, mtime, mtime]
}

/** The reply to `Path.stat` for a directory. */
export function dirStat({ mode = 0o755, mtime = Date.now() / 1000 }: StatOptions = {}): number[] {
  return [0o040000 | mode, 0, 0, 2, 0, 0, 4096, mtime, mtime, mtime]
}
