import { after } from './timers.js'

const EXHAUSTED =
  'no worker became free within the checkout timeout: every one holds an open session. ' +
  'Close sessions that are done, or raise maxProcesses or checkoutTimeout'

/** The places in a pool, given out in the order in which they were asked for. */
export class Capacity {
  /** Each is called once: with nothing if it gets a place. */
  readonly #waiting = new Set<(refusal?: { error: unknown }) => void>()
  #free: number
  #closed = false

  constructor(
    size: number,
    private readonly timeout: number,
  ) {
    this.#free = size
  }

  acquire(signal?: AbortSignal): Promise<void> | undefined {
    signal?.throwIfAborted()
    if (this.#closed) throw closed()
    if (this.#free > 0) {
      this.#free--
      return undefined
    }
    return new Promise((resolve, reject) => {
      const finish = (refusal?: { error: unknown }) => {
        this.#waiting.delete(finish)
        cancelTimer()
        signal?.removeEventListener('abort', abort)
        // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- a signal's reason is any value
        if (refusal) reject(refusal.error)
        else resolve()
      }
      const abort = () => finish({ error: signal?.reason })
      const cancelTimer = after(this.timeout, () => {
        finish({ error: new DOMException(EXHAUSTED, 'TimeoutError') })
      })
      signal?.addEventListener('abort', abort)
      this.#waiting.add(finish)
    })
  }

  readonly release = (): void => {
    const [first] = this.#waiting
    if (first) first()
    else this.#free++
  }

  close(): void {
    this.#closed = true
    for (const finish of this.#waiting) finish({ error: closed() })
  }
}

export function closed(): Error {
  return new Error('the pool is closed')
}
