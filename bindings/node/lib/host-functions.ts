/** Calling the host's code. */

/**
 * Keyword arguments, if there are any, come as one more argument: an object. If the function has a property
 * `description`, that is its docstring inside.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the program chooses the arguments
export type HostFunction = (...args: any[]) => unknown

/** The host has no such name, member or reply. */
export const MISSING = Symbol('missing')

/** Values by name. Of an object, only its own properties count. */
export type Named<T = unknown> = Readonly<Record<string, T>> | ReadonlyMap<string, T>

function isMap<T>(named: Named<T>): named is ReadonlyMap<string, T> {
  return named instanceof Map
}

export function find<T>(named: Named<T>, name: string): T | typeof MISSING {
  if (isMap(named)) return named.has(name) ? (named.get(name) as T) : MISSING
  return Object.hasOwn(named, name) ? (named[name] as T) : MISSING
}

export function namesOf(named: Named): string[] {
  return isMap(named) ? [...named.keys()] : Object.keys(named)
}

export function entriesOf<T>(named: Named<T>): [string, T][] {
  return isMap(named) ? [...named] : Object.entries(named)
}

/** A function that is called by name: in the feed's lookup, or in the module that has this id. */
export class FunctionReference {
  constructor(
    readonly name: string,
    readonly owner: Uint8Array | null = null,
  ) {}
}

export function isFunction(value: unknown): value is HostFunction {
  return typeof value === 'function'
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === 'object' && value !== null && isFunction((value as { then?: unknown }).then)
}

/** Applies `next` to a value at once, or to what a promise gives. */
export function andThen(value: unknown, next: (value: unknown) => unknown): unknown {
  return isThenable(value) ? value.then(next) : next(value)
}
