import { Tag } from './format.js'

const encoder = new TextEncoder()

/** Up to here a loop beats a call of the encoder. */
const SHORT_TEXT = 48

/** Writes the bytes of scalars and headers. */
export class Writer {
  #bytes = new Uint8Array(1 << 12)
  #view = new DataView(this.#bytes.buffer)
  #size = 0

  get capacity(): number {
    return this.#bytes.length
  }

  /** Lends its whole buffer, with the size of what has been written, and starts again. */
  finish<T>(use: (buffer: Uint8Array, size: number) => T): T {
    const size = this.#size
    this.#size = 0
    return use(this.#bytes, size)
  }

  #reserve(more: number): Uint8Array {
    if (this.#size + more > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(2 * this.#bytes.length, this.#size + more + 64))
      larger.set(this.#bytes.subarray(0, this.#size))
      this.#bytes = larger
      this.#view = new DataView(larger.buffer)
    }
    return this.#bytes
  }

  byte(byte: number): void {
    this.#reserve(1)[this.#size++] = byte
  }

  header(tag: Tag, number: number): void {
    const bytes = this.#reserve(9)
    let at = this.#size
    bytes[at++] = tag
    for (; number >= 0x80; number = Math.floor(number / 0x80)) bytes[at++] = (number & 0x7f) | 0x80
    bytes[at++] = number
    this.#size = at
  }

  /** A safe integer. */
  int(value: number): void {
    // Doubling a larger one would round it.
    if (Math.abs(value) >= 2 ** 52) this.bigInt(BigInt(value))
    else this.header(Tag.Int, value < 0 ? -2 * value - 1 : 2 * value)
  }

  bigInt(value: bigint): void {
    const hex = (value < 0n ? -value : value).toString(16)
    this.header(Tag.BigInt, Math.ceil(hex.length / 2))
    for (let end = hex.length; end > 0; end -= 2) this.byte(parseInt(hex.substring(end - 2, end), 16))
    this.byte(value < 0n ? 1 : 0)
  }

  /** Without a tag. */
  double(value: number): void {
    this.#reserve(8)
    this.#view.setFloat64(this.#size, value, true)
    this.#size += 8
  }

  bytes(bytes: Uint8Array): void {
    this.header(Tag.Bytes, bytes.length)
    if (bytes.length > 0) this.#reserve(bytes.length).set(bytes, this.#size)
    this.#size += bytes.length
  }

  text(text: string): void {
    if (text.length <= SHORT_TEXT && this.#ascii(text)) return
    // The size is known only afterwards, so it gets five bytes, with leading zeros.
    const bytes = this.#reserve(6 + 3 * text.length)
    const start = this.#size + 6
    const room = bytes.subarray(start)
    const size = text.isWellFormed() ? encoder.encodeInto(text, room).written : encodeWithSurrogates(text, room)
    bytes[this.#size] = Tag.Str
    for (let digit = 0; digit < 5; digit++) {
      bytes[this.#size + 1 + digit] = ((size >>> (7 * digit)) & 0x7f) | (digit < 4 ? 0x80 : 0)
    }
    this.#size = start + size
  }

  #ascii(text: string): boolean {
    const bytes = this.#reserve(2 + text.length)
    let at = this.#size
    bytes[at++] = Tag.Str
    bytes[at++] = text.length
    for (let index = 0; index < text.length; index++) {
      const unit = text.charCodeAt(index)
      if (unit >= 0x80) return false
      bytes[at++] = unit
    }
    this.#size = at
    return true
  }
}

/** UTF-8 in which each lone surrogate takes three bytes of its own. Returns the size. */
function encodeWithSurrogates(text: string, into: Uint8Array): number {
  let size = 0
  for (const [index, piece] of text.split(/(\p{Surrogate})/u).entries()) {
    if (index % 2 === 0) {
      size += encoder.encodeInto(piece, into.subarray(size)).written
    } else {
      const unit = piece.charCodeAt(0)
      into.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], size)
      size += 3
    }
  }
  return size
}
