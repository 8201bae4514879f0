import { packMessage } from '../packed/pack.js'
import { unpack } from '../packed/unpack.js'
import type { Failure, Order, Step } from '../protocol.js'
import { type FromWorker, Mailbox, type ToWorker } from './messages.js'

/** `preempted` ends a slice of a turn, and tells how long it ran. */
export type SlicedStep = Step | ['preempted', seconds: number]

/** One Web Worker. Each order gets any number of prints, and then one other step. */
export class Thread {
  readonly #worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module', name: 'montane' })
  readonly #mailbox = globalThis.crossOriginIsolated ? new Mailbox() : undefined
  readonly #steps: SlicedStep[] = []
  #wake: (() => void) | undefined
  #blocked = false
  /** What the mailbox had no room for. */
  #unsent: Uint8Array = new Uint8Array()
  #interrupted = false
  /** The last step of the order has yet to arrive. */
  running = false
  /** Why the worker is gone. */
  loss: Failure | undefined
  /** The size of its memory, which never shrinks. */
  memory = 0
  checkouts = 0

  constructor(module: WebAssembly.Module) {
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#take(data)
    this.#worker.onerror = (event) => {
      event.preventDefault()
      this.end(['misconfigured', `cannot start the Web Worker: ${event.message || 'its script does not load'}`])
    }
    this.#worker.postMessage({ module, mailbox: this.#mailbox?.memory } satisfies ToWorker)
  }

  /** It can take a new session. */
  get isAtRest(): boolean {
    return !this.loss && !this.running && !this.#blocked && this.#steps.length === 0
  }

  set interrupted(interrupted: boolean) {
    this.#interrupted = interrupted
    if (this.#mailbox) this.#mailbox.interrupted = interrupted
  }

  send(order: Order): void {
    const packed = packMessage(order)
    this.running = true
    if (this.#blocked) this.#unsent = this.#mailbox!.put(packed)
    else this.#worker.postMessage({ order: packed, interrupted: this.#interrupted } satisfies ToWorker, [packed.buffer])
  }

  async receive(): Promise<SlicedStep> {
    for (;;) {
      const step = this.#steps.shift() ?? this.loss
      if (step) return step
      await new Promise<void>((resolve) => (this.#wake = resolve))
    }
  }

  end(loss: Failure): void {
    this.loss ??= loss
    this.#worker.terminate()
    this.#wake?.()
  }

  #take(message: FromWorker): void {
    if (this.loss) return
    if ('wantsMore' in message) {
      this.#unsent = this.#mailbox!.put(this.#unsent)
    } else if ('failure' in message) {
      this.end(['crashed', `the worker failed: ${message.failure}`, false, null])
    } else {
      const step = unpack(message.step) as SlicedStep
      if (step[0] === 'crashed') return this.end(step)
      this.#steps.push(step)
      this.running = step[0] === 'print'
      this.#blocked = message.blocked
      this.memory = message.memory
      this.#wake?.()
    }
  }
}
