import type { Boundary } from './boundary.js'
import { asPythonError, MontyRuntimeError } from './errors.js'
import { isThenable, MISSING } from './host-functions.js'
import type { PrintCallback, Stream } from './output.js'
import type { Answer, Core, Futures, Order, Outcome, Paused, Question } from './protocol.js'
import type { Responder } from './responder.js'
import { Tasks } from './tasks.js'

/** The id of the one task at a time whose result is the answer itself. */
const UNNUMBERED = -1

/** The answer when any will do, because an interrupt is going to replace it. */
const ANY: Answer = ['notFound']

export interface FeedHost {
  readonly core: Core
  readonly boundary: Boundary
  readonly responder: Responder
  readonly print: PrintCallback
  readonly signal: AbortSignal | undefined
}

/** `resumeAuto` could not answer, and the snapshot can still be resumed. */
export class NoAutomaticAnswer extends Error {}

/** One feed, from its start to its end. Whatever goes wrong, the session is idle by the time that `run` rejects. */
export class Feed {
  readonly #host: FeedHost
  #tasks: Tasks<Outcome | undefined> | undefined
  /** Why the host is ending the feed. It is the outcome, whatever the program does next. */
  #ending: { error: unknown } | undefined

  constructor(host: FeedHost) {
    this.#host = host
  }

  get responder(): Responder {
    return this.#host.responder
  }

  get #waits(): Tasks<Outcome | undefined> {
    return (this.#tasks ??= new Tasks())
  }

  interrupt(): void {
    this.#host.core.interrupt(this.#ending !== undefined)
    this.#waits.interrupt()
  }

  end(error: unknown): void {
    this.#ending ??= { error }
    this.interrupt()
  }

  /** Runs to the end and gives `complete` the value, or to a pause and gives that to `show`. */
  async run<T>(
    first: Order,
    mounts: unknown[] | undefined,
    complete: (value: unknown) => T,
    show?: (pause: Paused) => T,
  ): Promise<T> {
    const { core, boundary, signal } = this.#host
    const abort = () => this.end(signal?.reason)
    signal?.addEventListener('abort', abort)
    try {
      if (signal?.aborted) abort()
      for (let sent = core.send(first, mounts); ;) {
        const step = sent instanceof Promise ? await sent : sent
        let answer: Answer | Promise<Answer>
        switch (step[0]) {
          case 'function':
          case 'lookup':
          case 'module':
          case 'stubs':
          case 'hints':
          case 'description':
          case 'image':
          case 'os':
          case 'asyncOs':
            answer = this.#ending ? ANY : this.#answer(step)
            break
          case 'futures':
            if (show && !this.#ending && !this.#waits.hasAny(step[1])) {
              await core.send(['pauseAgain'])
              throw new NoAutomaticAnswer('these futures have no automatic answer: give their results to resume()')
            }
            answer = this.#settle(step)
            break
          case 'sleep':
            answer = this.#waits.wait([], step[1]).then(() => ['continue'])
            break
          case 'print':
            if (!this.#ending) await this.#print(step[1], step[2])
            sent = core.send(['next'])
            continue
          case 'paused':
            try {
              if (show && !this.#ending) return show(step)
            } catch (error) {
              this.end(error)
            }
            sent = core.send(['resume', ANY])
            continue
          default:
            if (this.#ending) throw this.#ending.error
            if (step[0] === 'complete') return complete(boundary.unpack(step[1]))
            throw boundary.failure(step)
        }
        sent = core.send(['reply', answer instanceof Promise ? await answer : answer])
      }
    } finally {
      signal?.removeEventListener('abort', abort)
    }
  }

  async #print(stream: Stream, text: string): Promise<void> {
    const fail = (cause: unknown): undefined => {
      const { name, base, message } = asPythonError(cause)
      this.end(new MontyRuntimeError({ typeName: name, base, message, frames: [], rendered: '' }, { cause }))
    }
    try {
      const { print } = this.#host
      const printed = print(stream, text)
      if (isThenable(printed)) await this.#waitFor(Promise.resolve(printed).then(() => undefined, fail))
    } catch (error) {
      fail(error)
    }
  }

  async #waitFor(promise: Promise<Outcome | undefined>): Promise<Outcome | undefined> {
    this.#waits.start(UNNUMBERED, promise)
    return (await this.#waits.wait([UNNUMBERED])).get(UNNUMBERED)
  }

  /** `undefined` for `MISSING`. */
  #outcome(question: Question, value: unknown): Outcome | undefined {
    try {
      return value === MISSING ? undefined : this.#host.boundary.returned(value)
    } catch (error) {
      // A bad entry of `externalLookup` is the host's own mistake, like a bad input.
      if (question[0] === 'lookup' && !question[2]) this.end(error)
      return this.#host.boundary.raised(error)
    }
  }

  #answer(question: Question): Answer | Promise<Answer> {
    const { responder, boundary } = this.#host
    let value
    try {
      value = responder.ask(question)
      if (!isThenable(value)) return this.#outcome(question, value) ?? ['notFound']
    } catch (error) {
      return boundary.raised(error)
    }
    const outcome = Promise.resolve(value).then(
      (settled) => this.#outcome(question, settled),
      (error: unknown) => boundary.raised(error),
    )
    if (question[0] === 'function' && question[6]) {
      return this.#waitFor(outcome).then((result) => (result ? ['awaited', result] : ANY))
    }
    if (question[0] === 'function' || question[0] === 'asyncOs') {
      this.#waits.start(question[5], outcome)
      return ['started']
    }
    return this.#waitFor(outcome).then((result) => result ?? ['notFound'])
  }

  async #settle([, pending, timeout]: Futures): Promise<Answer> {
    if (!this.#waits.hasAny(pending)) return ['notFound']
    const results = await this.#waits.wait(pending, timeout ?? Infinity)
    // The program holds a future of each of these calls, so they can no longer be declined.
    const declined = () => this.#host.boundary.raised(new Error('the call is not supported in this environment'))
    return ['settled', [...results.keys()], [...results.values()].map((outcome) => outcome ?? declined())]
  }
}
