import { after } from './timers.js'

/** The promises that one feed has been given, by call id, with a wait that an interrupt ends. */
export class Tasks<T> {
  readonly #known = new Set<number>()
  readonly #results = new Map<number, T>()
  #wake: (() => void) | undefined
  #interrupted = false

  /** The promise never rejects. */
  start(id: number, promise: Promise<T>): void {
    this.#known.add(id)
    void promise.then((result) => {
      this.#results.set(id, result)
      this.#wake?.()
    })
  }

  hasAny(ids: readonly number[]): boolean {
    return ids.some((id) => this.#known.has(id))
  }

  /** The results of those tasks that are done, once there is one; none after the timeout or an interrupt. */
  async wait(ids: readonly number[], timeout = Infinity): Promise<Map<number, T>> {
    const wanted = new Set(ids)
    const done = () => [...this.#results].filter(([id]) => wanted.has(id))
    let cancelTimer: (() => void) | undefined
    await new Promise<void>((resolve) => {
      cancelTimer = after(timeout, resolve)
      this.#wake = () => {
        if (this.#interrupted || done().length > 0) {
          this.#wake = undefined
          resolve()
        }
      }
      this.#wake()
    })
    cancelTimer?.()
    const results = new Map(done())
    for (const id of results.keys()) {
      this.#results.delete(id)
      this.#known.delete(id)
    }
    return results
  }

  /** Ends the current wait, and every later one. */
  interrupt(): void {
    this.#interrupted = true
    this.#wake?.()
  }
}
