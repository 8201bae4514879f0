/** What passes between a page and its Web Worker. */

export type ToWorker =
  { module: WebAssembly.Module; mailbox: SharedArrayBuffer | undefined } | { order: Uint8Array; interrupted: boolean }

export type FromWorker =
  /** With `blocked`, the worker takes no message: its next order must go through the mailbox. */
  { step: Uint8Array; blocked: boolean; memory: number } | { wantsMore: true } | { failure: string }

/**
 * Shared memory, which a page has only if it is cross-origin isolated. It reaches a worker that cannot return to its
 * event loop: one inside a long builtin, or one that waits for the host inside a hook such as `__hash__`.
 */
export class Mailbox {
  static readonly #INTERRUPTED = 0
  /** The bytes of the order that are yet to be read, or zero if the box is empty. */
  static readonly #LEFT = 1
  static readonly #HEADER_BYTES = 8

  readonly #header: Int32Array
  readonly #piece: Uint8Array

  constructor(readonly memory = new SharedArrayBuffer(Mailbox.#HEADER_BYTES + (64 << 10))) {
    this.#header = new Int32Array(memory, 0, 2)
    this.#piece = new Uint8Array(memory, Mailbox.#HEADER_BYTES)
  }

  get interrupted(): boolean {
    return Atomics.load(this.#header, Mailbox.#INTERRUPTED) === 1
  }

  set interrupted(interrupted: boolean) {
    Atomics.store(this.#header, Mailbox.#INTERRUPTED, Number(interrupted))
  }

  /** Puts in as much as fits, and gives the rest. */
  put(bytes: Uint8Array): Uint8Array {
    this.#piece.set(bytes.subarray(0, this.#piece.length))
    Atomics.store(this.#header, Mailbox.#LEFT, bytes.length)
    Atomics.notify(this.#header, Mailbox.#LEFT)
    return bytes.subarray(this.#piece.length)
  }

  /** Blocks until a whole order has come. */
  take(askForMore: () => void): Uint8Array {
    for (let order: Uint8Array | undefined; ; askForMore()) {
      while (Atomics.wait(this.#header, Mailbox.#LEFT, 0) !== 'not-equal');
      const left = Atomics.exchange(this.#header, Mailbox.#LEFT, 0)
      order ??= new Uint8Array(left)
      order.set(this.#piece.subarray(0, left), order.length - left)
      if (left <= this.#piece.length) return order
    }
  }
}
