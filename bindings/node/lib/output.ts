/** Where the output of `print` goes. */

import { PythonError } from './errors.js'

export type Stream = 'stdout' | 'stderr'

/** If it returns a promise, the feed waits for it. If it fails, the feed ends. */
export type PrintCallback = (stream: Stream, text: string) => unknown

/** `mediaType` is `image/png` or `image/jpeg`. The program waits for a promise. */
export type ImageCallback = (data: Uint8Array, mediaType: string) => unknown

const encoder = new TextEncoder()

export abstract class Collector {
  protected readonly chunks: [Stream, string][] = []
  readonly #maxBytes: number
  #size = 0

  /** Past `maxBytes`, the feed ends with `MemoryError`. It is 10 MiB by default, and `null` lifts it. */
  constructor({ maxBytes = 10 << 20 }: { maxBytes?: number | null } = {}) {
    if (maxBytes !== null && !(maxBytes >= 0)) throw new RangeError(`maxBytes must be zero or more, not ${maxBytes}`)
    this.#maxBytes = maxBytes ?? Infinity
  }

  write(stream: Stream, text: string): void {
    const size = this.#size + encoder.encode(text).length
    if (size > this.#maxBytes) {
      throw new PythonError('MemoryError', `memory limit exceeded: the output passed ${this.#maxBytes} bytes`)
    }
    this.#size = size
    const last = this.chunks.at(-1)
    if (last?.[0] === stream) last[1] += text
    else this.chunks.push([stream, text])
  }
}

/** A `printCallback` that keeps both streams as one text. */
export class CollectString extends Collector {
  get output(): string {
    return this.chunks.map(([, text]) => text).join('')
  }
}

/** A `printCallback` that keeps the streams apart. */
export class CollectStreams extends Collector {
  /** One `[stream, text]` for each run of output to one stream. */
  get output(): [Stream, string][] {
    return this.chunks.map(([stream, text]) => [stream, text])
  }
}
