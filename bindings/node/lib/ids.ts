/** The UUIDs by which the sandbox refers to host objects. */

function hyphenated(hex: string): string {
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}

export function idFromBytes(bytes: Uint8Array): string {
  if (!(bytes instanceof Uint8Array) || bytes.length !== 16) throw new TypeError('an id is 16 bytes')
  return hyphenated(Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(''))
}

export function idFromInt(number: number | bigint): string {
  if (Object(number) === number || !(number >= 0 && number < 2n ** 128n))
    throw new RangeError('a UUID is an int of 128 bits')
  return hyphenated(number.toString(16).padStart(32, '0'))
}

export function idToBytes(id: string): Uint8Array {
  return Uint8Array.from(id.match(/[^-]{2}/g) ?? [], (pair) => parseInt(pair, 16))
}

/** The id that the host chose, or a random one. `crypto.randomUUID` is missing from pages served over plain HTTP. */
export function checkedId(given: string | undefined): string {
  if (given === undefined) return idFromBytes(crypto.getRandomValues(new Uint8Array(16)))
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(given)) throw new TypeError('id must be a UUID, as a string')
  return given.toLowerCase()
}

/** How the id of a function that was passed as a value starts, in every binding: with the bytes of `func`. */
const FUNCTION_MARK = '66756e63'

export function newFunctionId(): string {
  return FUNCTION_MARK + checkedId(undefined).slice(FUNCTION_MARK.length)
}

export function isFunctionId(id: string): boolean {
  return id.startsWith(FUNCTION_MARK)
}
