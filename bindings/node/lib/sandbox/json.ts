/** Arguments and results as Python's `json` writes and reads them, with nothing lost in silence. */

import { PythonError } from '../errors.js'
import { isFunction } from '../host-functions.js'
import { MAX_DEPTH } from '../packed/format.js'

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[\d.e+-]+/g

/** A double holds every int of fewer digits. */
const LONG_INT = /^-?\d{16,}$/

function isRounded(digits: string): boolean {
  return !Number.isFinite(Number(digits)) || BigInt(Number(digits)) !== BigInt(digits)
}

export function fromJson(text: string): unknown {
  for (const [token] of /\d{16}/.test(text) ? text.matchAll(STRING_OR_NUMBER) : []) {
    if (LONG_INT.test(token) && isRounded(token)) {
      throw new PythonError(
        'ValueError',
        `JavaScript cannot hold the int ${token.slice(0, 40)} exactly; pass it as a str`,
      )
    }
  }
  return JSON.parse(text)
}

/** Unlike `JSON.stringify`, this keeps a `bigint`, `NaN`, a `Set` and a `Map`, and refuses what has no such form. */
export function toJson(given: unknown, depth = 0): string {
  const convert = (given as { toJSON?: unknown } | null | undefined)?.toJSON
  const value: unknown = isFunction(convert) && !ArrayBuffer.isView(given) ? convert.call(given) : given
  if (value === null || value === undefined) return 'null'
  if (typeof value === 'string') return JSON.stringify(value)
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') return String(value)
  if (depth >= MAX_DEPTH) throw new RangeError(`it contains itself, or is nested more than ${MAX_DEPTH} levels deep`)
  if (Array.isArray(value) || value instanceof Set) {
    return `[${Array.from(value as Iterable<unknown>, (item) => toJson(item, depth + 1)).join()}]`
  }
  const members = membersOf(value).filter(([, item]) => item !== undefined)
  return `{${members.map(([key, item]) => `${JSON.stringify(key)}:${toJson(item, depth + 1)}`).join()}}`
}

function membersOf(value: unknown): [string, unknown][] {
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1)
  if (kind === 'Object') return Object.entries(value as object)
  if (!(value instanceof Map)) throw new TypeError(`it holds a ${kind}, which JSON cannot`)
  const members = [...(value as Map<unknown, unknown>)]
  if (members.some(([key]) => typeof key !== 'string')) throw new TypeError('it holds a Map whose keys are not strings')
  return members as [string, unknown][]
}
