import type { Flat, PoolSettings } from '../options.js'
import { CLOSED, type Core, type Failure, type Order, type Step } from '../protocol.js'
import { after } from '../timers.js'
import type { Thread } from './thread.js'

/** How long an interrupted program has to stop before its worker is ended. */
const INTERRUPT_GRACE = 2

/** After the page has been busy, a timer can fire ahead of a step that arrived in time. This lets the step through. */
const DELIVERY_TIME = 0.05

const MISSED_DEADLINE: Failure = ['crashed', 'the worker missed its deadline and was ended', true, null]
const DEAF: Failure = ['crashed', 'the worker did not stop at an interrupt and was ended', true, null]

export interface Lender {
  readonly settings: PoolSettings
  take(): Thread
  giveBack(thread: Thread): void
}

/** A session in a Web Worker, which is ended if it gets stuck. The interpreter itself enforces the limits. */
export class ThreadCore implements Core {
  readonly workerPid = null
  #thread: Thread | undefined
  /** How long a turn may take before the worker counts as stuck. */
  #allowance = Infinity
  /** What is left of that for this turn. */
  #left = Infinity
  #interrupted = false
  #midTurn = false
  #cancelWatch: (() => void) | undefined

  constructor(private readonly lender: Lender) {}

  async send(order: Order): Promise<Step> {
    if (order[0] === 'open') return this.#open(order[1])
    const thread = this.#thread
    if (!thread) return CLOSED
    if (order[0] === 'start' || order[0] === 'load') thread.interrupted = this.#interrupted = false
    // After a print, `next` only asks for the following step: the worker has gone on by itself.
    if (!this.#midTurn) {
      this.#left = this.#allowance
      this.#run(thread, order)
    }
    for (;;) {
      const step = await thread.receive()
      this.#midTurn = step[0] === 'print'
      if (!this.#midTurn) this.#cancelWatch?.()
      if (step[0] !== 'preempted') return step
      this.#left -= step[1]
      if (this.#left > 0) this.#run(thread, ['next'])
      else thread.end(MISSED_DEADLINE)
    }
  }

  async #open(options: Flat): Promise<Step> {
    if (options.typeCheck) return ['misconfigured', 'the WebAssembly build has no type checker: typeCheck needs Node']
    const {
      dumpKey,
      packages,
      requestTimeout,
      feedDurationLimitGrace = 1,
      turnDurationLimitGrace = 1,
    } = this.lender.settings
    const thread = (this.#thread = this.lender.take())
    thread.send(['open', { ...options, dumpKey, packages }])
    const step = (await thread.receive()) as Step
    if (step[0] === 'done') {
      const [feed, turn] = step[1] as (number | null)[]
      const sum = (limit?: number | null, grace: number | null = 0) => (limit ?? Infinity) + (grace ?? Infinity)
      this.#allowance = Math.min(
        sum(feed, feedDurationLimitGrace),
        sum(turn, turnDurationLimitGrace),
        sum(requestTimeout),
      )
    }
    return step
  }

  #run(thread: Thread, order: Order): void {
    thread.send(order)
    const isForTheProgram = ['next', 'reply', 'resume', 'resumeAuto'].includes(order[0])
    if (this.#interrupted && isForTheProgram) this.#watch(thread, Math.min(this.#left, INTERRUPT_GRACE), DEAF)
    else this.#watch(thread, this.#left, MISSED_DEADLINE)
  }

  #watch(thread: Thread, seconds: number, loss: Failure): void {
    this.#cancelWatch?.()
    this.#cancelWatch = after(seconds, () => {
      this.#cancelWatch = after(DELIVERY_TIME, () => {
        if (thread.running) thread.end(loss)
      })
    })
  }

  interrupt(): void {
    const thread = this.#thread
    if (!thread || this.#interrupted) return
    thread.interrupted = this.#interrupted = true
    if (thread.running) this.#watch(thread, Math.min(this.#left, INTERRUPT_GRACE), DEAF)
  }

  close(): Promise<void> {
    this.#cancelWatch?.()
    if (this.#thread?.isAtRest) this.lender.giveBack(this.#thread)
    else this.#thread?.end(CLOSED)
    this.#thread = undefined
    return Promise.resolve()
  }
}
