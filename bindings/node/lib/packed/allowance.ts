/**
 * What building one value may cost the host. The sandbox chooses the value, the event loop stands still meanwhile, and
 * an engine that runs out of heap ends the process.
 */

/** Any value may take this much memory, and more in proportion to the session's limit, up to what a heap holds. */
const BASE_BYTES = 64 << 20
const GROWTH = 5
const MAX_BYTES = 1 << 30

/** Any value may have this many bytes read twice or copied, and more for each byte of its encoding. */
const BASE_WORK = 16 << 20
const WORK_PER_BYTE = 8

/** Filling tables may take this long, and longer for each key and for each byte of the encoding. */
const BASE_MILLISECONDS = 500
const MILLISECONDS_PER_KEY = 2e-3
const MILLISECONDS_PER_BYTE = 1e-5

/** The clock also runs while the process is stopped or collects garbage, so no one reading counts for more. */
const LONGEST_READING = 50

function tooSlow(reason: string): RangeError {
  return new RangeError(`it would take the host too long to build, as ${reason}`)
}

export class Allowance {
  readonly #maxBytes: number
  #bytes = 0
  #workLeft: number
  #millisecondsLeft: number

  constructor(encodedSize: number, maxMemory: number | null | undefined) {
    this.#maxBytes = Math.min(BASE_BYTES + GROWTH * (maxMemory ?? Infinity), MAX_BYTES)
    this.#workLeft = BASE_WORK + WORK_PER_BYTE * encodedSize
    this.#millisecondsLeft = BASE_MILLISECONDS + MILLISECONDS_PER_BYTE * encodedSize
  }

  /** Counts about `bytes` of objects that are to be built. */
  allocate(bytes: number): void {
    if ((this.#bytes += bytes) <= this.#maxBytes) return
    const limit = this.#maxBytes === MAX_BYTES ? "JavaScript's heap" : "the session's maxMemory"
    throw new RangeError(
      `it would take over ${Math.round(this.#maxBytes / 1e6)} MB on the host, which is too much for ${limit}`,
    )
  }

  spend(work: number, reason: string): void {
    if ((this.#workLeft -= work) < 0) throw tooSlow(reason)
  }

  /**
   * Runs `insert`, which adds `keys` keys to a table. Engines hash numbers without a seed, a `bigint` by its lowest
   * bits and a long string by its length, so keys can be chosen to collide, and only a clock shows that.
   */
  time(keys: number, insert: () => void): void {
    const start = performance.now()
    insert()
    this.#millisecondsLeft += keys * MILLISECONDS_PER_KEY - Math.min(performance.now() - start, LONGEST_READING)
    if (this.#millisecondsLeft < 0) throw tooSlow('the keys of its dicts or sets collide')
  }
}
