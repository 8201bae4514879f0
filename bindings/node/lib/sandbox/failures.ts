/** The errors of tools, as programs meet them. */

import { asPythonError, PythonError } from '../errors.js'
import { classNamesOf } from '../records.js'
import { toJson } from './json.js'
import type { ErrorClass, SchemaIssue } from './tool.js'

const MOST_PROBLEMS = 5

const BUILTIN_BASES = new Map<unknown, string>([
  [TypeError, 'TypeError'],
  [RangeError, 'ValueError'],
])

function lineage(type: ErrorClass): ErrorClass[] {
  return type.prototype instanceof Error ? [type, ...lineage(Object.getPrototypeOf(type) as ErrorClass)] : []
}

function builtinBase(type: ErrorClass): string {
  return lineage(type).reduce((found, each) => BUILTIN_BASES.get(each) ?? found, 'Exception')
}

/** `raises`, each after those of its bases that are `declared`, in the form that `montane-agent` reads. */
export function describeRaised(raises: readonly ErrorClass[], declared: ReadonlySet<ErrorClass>): object[] {
  const own = (type: ErrorClass) => lineage(type).filter((each) => declared.has(each) && !BUILTIN_BASES.has(each))
  const ordered = new Set(raises.flatMap((type) => own(type).reverse()))
  return [...ordered].map((type) => ({ name: type.name, base: own(type)[1]?.name ?? builtinBase(type) }))
}

function plainProperties(error: Error): Record<string, unknown> {
  const isPlain = ([name, value]: [string, unknown]) => {
    try {
      return !/^(_|(name|message|stack|cause|args)$)/.test(name) && Boolean(toJson(value))
    } catch {
      return false
    }
  }
  return Object.fromEntries(Object.entries(error).filter(isPlain))
}

/** The answer that makes a call raise. */
export function failureAnswer(thrown: unknown, declared: ReadonlySet<ErrorClass>): string {
  const error = asPythonError(thrown)
  const classes = thrown instanceof Error ? lineage(thrown.constructor as ErrorClass) : []
  const type = classes.find((each) => declared.has(each) && !BUILTIN_BASES.has(each))
  const names = type ? [type.name, builtinBase(type)] : classNamesOf(error)
  return toJson([...names, [error.message], error.message, type ? plainProperties(thrown as Error) : {}])
}

function placeOf({ path = [] }: SchemaIssue): string {
  const keys = path.map((step) => (typeof step === 'object' ? step.key : step))
  return keys.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at > 0 ? '.' : ''}${String(key)}`)).join('')
}

function problems(issues: readonly SchemaIssue[], noun: string): string {
  const described = (issue: SchemaIssue) => (issue.path?.length ? `${noun} '${placeOf(issue)}': ` : '') + issue.message
  return issues.slice(0, MOST_PROBLEMS).map(described).join('; ')
}

export function wrongArguments(tool: string, issues: readonly SchemaIssue[]): PythonError {
  // The standard has no kinds of issue. This is zod's name for one.
  const isOfType = (issues[0] as { code?: unknown } | undefined)?.code === 'invalid_type'
  return new PythonError(isOfType ? 'TypeError' : 'ValueError', `${tool}() ${problems(issues, 'argument')}`)
}

export function wrongResult(tool: string, issues: readonly SchemaIssue[]): PythonError {
  return new PythonError('TypeError', `the result of ${tool}() does not fit its schema: ${problems(issues, 'field')}`)
}
