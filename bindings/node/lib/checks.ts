/** Checks of options. Each error names the option that is wrong. */

import { isPlainObject } from './packed/pack.js'

/** Throws, or gives the value as the compiled part takes it. */
export type Check = (name: string, value: unknown) => unknown

/** A check for each option of `T`. */
export type Checks<T> = Record<keyof T, Check>

function shown(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`
  return Object(value) === value ? `this ${typeof value}` : String(value)
}

export function must(expected: string, hasType: (value: unknown) => boolean, fits?: (value: never) => boolean): Check {
  return (name, value) => {
    const Failure = !hasType(value) ? TypeError : fits?.(value as never) === false ? RangeError : undefined
    if (Failure) throw new Failure(`${name} must be ${expected}, not ${shown(value)}`)
    return value
  }
}

export const isNumber = (value: unknown): boolean => typeof value === 'number'
const isString = (value: unknown): boolean => typeof value === 'string'

export const text = must('a string', isString)
export const flag = must('true or false', (value) => typeof value === 'boolean')
export const seconds = must('zero or more seconds', isNumber, (value: number) => value >= 0)

export function countFrom(least: number): Check {
  return must(
    `a whole number from ${least}`,
    isNumber,
    (value: number) => Number.isSafeInteger(value) && value >= least,
  )
}

export const count = countFrom(0)

/** `null` and `Infinity` both lift the limit. */
export function liftable(check: Check): Check {
  return (name, value) => (value === null || value === Infinity ? null : check(name, value))
}

export function listOf(check: Check): Check {
  const list = must('an array', Array.isArray)
  return (name, value) => (list(name, value) as unknown[]).map((item) => check(`each of ${name}`, item))
}

export function choice(...words: string[]): Check {
  return must(words.map(shown).join(' or '), isString, (word: string) => words.includes(word))
}

/** An object with no other keys than those of `checks`. An option that is `undefined` counts as left out. */
export function checked(name: string, given: unknown, checks: Record<string, Check>): Record<string, unknown> {
  if (!isPlainObject(given)) throw new TypeError(`${name} must be a plain object, not ${shown(given)}`)
  const result: Record<string, unknown> = {}
  for (const key of Object.keys(given)) {
    const check = Object.hasOwn(checks, key) ? checks[key] : undefined
    if (!check) throw new TypeError(`${name} has no key '${key}'; its keys are ${Object.keys(checks).join(', ')}`)
    if (given[key] !== undefined) result[key] = check(name === 'options' ? key : `${name}.${key}`, given[key])
  }
  return result
}

export function nested(checks: Record<string, Check>): Check {
  return (name, value) => checked(name, value, checks)
}
