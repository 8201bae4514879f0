const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

/** For each length up to where the decoder is faster, an array to gather the characters in. */
const UNITS = Array.from({ length: 25 }, (_, length) => new Array<number>(length).fill(0))

const HEX = '0123456789abcdef'

const DOUBLE = new DataView(new ArrayBuffer(8))

export function narrowed(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value
}

/** Reads scalars from bytes that a worker sent, and so checks each. */
export class Reader {
  protected at = 0

  constructor(
    private readonly source: Uint8Array,
    protected readonly end: number,
  ) {}

  protected peek(): number {
    if (this.at >= this.end) throw new RangeError('the value is cut short')
    return this.source[this.at]!
  }

  protected byte(): number {
    const byte = this.peek()
    this.at++
    return byte
  }

  /** Rounded, if it is above 2 ** 53. */
  protected number(): number {
    let byte = this.byte()
    let number = byte & 0x7f
    for (let weight = 0x80; byte >= 0x80; weight *= 0x80) {
      if (weight > 2 ** 63) throw new RangeError('the value has a malformed integer')
      byte = this.byte()
      number += (byte & 0x7f) * weight
    }
    return number
  }

  /** A count of things that take at least a byte each. */
  protected length(): number {
    const length = this.number()
    if (length > this.end - this.at) throw new RangeError('the value is cut short')
    return length
  }

  protected int(): number | bigint {
    const start = this.at
    const zigzag = this.number()
    if (zigzag <= 0x3fffffff) return (zigzag >> 1) ^ -(zigzag & 1)
    if (zigzag < 2 ** 53) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2
    const exact = this.source.subarray(start, this.at).reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n)
    return narrowed((exact >> 1n) ^ -(exact & 1n))
  }

  protected bigInt(): number | bigint {
    const bytes = this.bytes().reverse()
    const digits = new Uint8Array(2 * bytes.length)
    for (let at = 0; at < digits.length; at++) digits[at] = HEX.charCodeAt((bytes[at >> 1]! >> (at & 1 ? 0 : 4)) & 15)
    const magnitude = BigInt(`0x0${decoder.decode(digits)}`)
    return narrowed(this.byte() === 0 ? magnitude : -magnitude)
  }

  protected double(): number {
    for (let index = 0; index < 8; index++) DOUBLE.setUint8(index, this.byte())
    return DOUBLE.getFloat64(0, true)
  }

  /** A copy. */
  protected bytes(): Uint8Array {
    const size = this.length()
    return this.source.slice(this.at, (this.at += size))
  }

  protected text(): string {
    const size = this.length()
    const start = this.at
    this.at += size
    const units = size < UNITS.length ? UNITS[size] : undefined
    if (units) {
      let all = 0
      for (let index = 0; index < size; index++) all |= units[index] = this.source[start + index]!
      if (all < 0x80) return String.fromCharCode.apply(null, units)
    }
    const bytes = this.source.subarray(start, this.at)
    try {
      return decoder.decode(bytes)
    } catch {
      return decodeWithSurrogates(bytes)
    }
  }
}

function decodeWithSurrogates(bytes: Uint8Array): string {
  let [text, start] = ['', 0]
  for (let at = 0; at + 2 < bytes.length; at++) {
    if (bytes[at] === 0xed && bytes[at + 1]! >= 0xa0) {
      const unit = 0xd000 | ((bytes[at + 1]! & 0x3f) << 6) | (bytes[at + 2]! & 0x3f)
      text += decoder.decode(bytes.subarray(start, at)) + String.fromCharCode(unit)
      start = at + 3
    }
  }
  return text + decoder.decode(bytes.subarray(start))
}
