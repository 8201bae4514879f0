/** Wrappers that show the sandbox a chosen part of a host object, class or module. */

import { PythonError } from './errors.js'
import {
  andThen,
  entriesOf,
  FunctionReference,
  type HostFunction,
  isFunction,
  MISSING,
  type Named,
} from './host-functions.js'
import { checkedId, idToBytes, newFunctionId } from './ids.js'
import type { PackedRecord } from './packed/format.js'
import { tuple } from './values.js'

/** Which names the sandbox may use: every public one, or those listed. By default, none. */
export type Policy = 'all' | readonly string[] | undefined

export interface Policies {
  /** Copied when the object crosses. */
  eagerAttrs?: Policy
  /** Read from the host at each use. */
  lazyAttrs?: Policy
  /** Run on the host. */
  allowedMethods?: Policy
  /** Prepares an attribute, or the result of a method, to cross. Use it to wrap the objects that they hold. */
  convertValue?: ((name: string, value: unknown) => unknown) | undefined
  /** A UUID. A fixed one lets a dump find the object again in another process. */
  id?: string
}

/** Something of the host's that the sandbox refers to by its `id`. */
export abstract class HostObject {
  readonly id: string

  constructor(id: string | undefined) {
    this.id = checkedId(id)
  }

  /** @internal */
  abstract record(): PackedRecord

  /** @internal What the host gets when the sandbox hands this back. */
  abstract original(): unknown

  /** @internal An attribute that did not cross with the object, or `MISSING`. */
  abstract read(name: string): unknown

  /** @internal The result of a method, or `MISSING` if the sandbox may not call it. */
  abstract call(name: string, args: unknown[]): unknown

  /** @internal What a call of this name would run, for `help`. With no name, a call of the object itself. */
  abstract described(name: string | null): unknown
}

function checkedPolicy(option: string, policy: unknown): 'all' | readonly string[] {
  if (policy === undefined || policy === 'all') return policy ?? []
  if (Array.isArray(policy) && policy.every((name) => typeof name === 'string')) return [...policy]
  throw new TypeError(`${option} must be 'all' or an array of names`)
}

/** What every object or class has, and what would lead from one to the rest of the host. */
const MACHINERY = new Set(['constructor', 'prototype', 'caller', 'arguments'])

/** The public properties of `value`, its own and those of its classes, but not those of `Object` or `Function`. */
function publicProperties(value: object): Map<string, PropertyDescriptor> {
  const found = new Map<string, PropertyDescriptor>()
  const isRoot = (owner: object) => {
    const constructor: unknown = Object.getOwnPropertyDescriptor(owner, 'constructor')?.value
    return owner !== value && isFunction(constructor) && ['Object', 'Function'].includes(constructor.name)
  }
  for (let owner: object | null = value; owner && !isRoot(owner); owner = Reflect.getPrototypeOf(owner)) {
    for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (!name.startsWith('_') && !MACHINERY.has(name) && !found.has(name)) found.set(name, property)
    }
  }
  return found
}

export abstract class Wrapper<T extends object> extends HostObject {
  readonly #eager
  readonly #lazy
  readonly #allowed
  readonly #convert

  constructor(
    readonly value: T,
    { eagerAttrs, lazyAttrs, allowedMethods, convertValue, id }: Policies,
  ) {
    super(id)
    if (Object(value) !== value) throw new TypeError(`only an object can be wrapped, not ${typeof value}`)
    this.#eager = checkedPolicy('eagerAttrs', eagerAttrs)
    this.#lazy = checkedPolicy('lazyAttrs', lazyAttrs)
    this.#allowed = checkedPolicy('allowedMethods', allowedMethods)
    this.#convert = convertValue
  }

  /** As the option of this name, for a subclass to override. */
  convertValue(name: string, value: unknown): unknown {
    return this.#convert ? this.#convert(name, value) : value
  }

  /** An attribute that is not a method, or `MISSING`. */
  #data(name: string): unknown {
    if (!(name in this.value)) return MISSING
    const value: unknown = Reflect.get(this.value, name)
    return isFunction(value) ? MISSING : andThen(value, (settled) => this.convertValue(name, settled))
  }

  #methods(): readonly string[] {
    if (this.#allowed !== 'all') return this.#allowed
    return [...publicProperties(this.value)].filter(([, { value }]) => isFunction(value)).map(([name]) => name)
  }

  /** @internal The last two fields of its record. */
  protected members(): unknown[] {
    const names = this.#eager === 'all' ? Object.keys(this.value).filter((name) => name[0] !== '_') : this.#eager
    const attributes = names.map((name) => [name, this.#data(name)] as const).filter(([, value]) => value !== MISSING)
    return [new Map(attributes), tuple(this.#methods())]
  }

  /** @internal */
  original(): T {
    return this.value
  }

  /** @internal */
  read(name: string): unknown {
    const isShown = this.#lazy === 'all' ? publicProperties(this.value).has(name) : this.#lazy.includes(name)
    return isShown ? this.#data(name) : MISSING
  }

  /** @internal */
  described(name: string | null): unknown {
    return name !== null && this.#methods().includes(name) ? Reflect.get(this.value, name) : MISSING
  }

  /** @internal */
  call(name: string, args: unknown[]): unknown {
    const method = this.described(name)
    if (!isFunction(method)) return MISSING
    return andThen(method.apply(this.value, args), (result) => this.convertValue(name, result))
  }
}

/** A host object for the sandbox to use. It shows nothing that a policy does not name, and cannot be assigned to. */
export class ClassInstance<T extends object = object> extends Wrapper<T> {
  readonly classType: ClassType

  constructor(value: T, options: Policies & { classType?: ClassType } = {}) {
    super(value, options)
    const constructor: unknown = Reflect.getPrototypeOf(value)?.constructor
    this.classType = options.classType ?? new BareClass(isFunction(constructor) ? (constructor as never) : Object)
    if (!(this.classType instanceof ClassType)) throw new TypeError('classType must be a ClassType')
  }

  /** @internal */
  record(): PackedRecord {
    return ['HostInstance', idToBytes(this.id), this.classType, ...this.members()]
  }
}

export type Class = new (...args: never[]) => object

export interface ClassTypeOptions extends Policies {
  /** Lets the sandbox make instances, which live on the host under the three policies below. */
  init?: boolean
  instanceEagerAttrs?: Policy
  instanceLazyAttrs?: Policy
  instanceAllowedMethods?: Policy
}

const classIds = new WeakMap<Class, string>()

/** A host class for the sandbox to use. The policies of `ClassInstance` apply to its static members. */
export class ClassType extends Wrapper<Class> {
  readonly init: boolean
  readonly #instancePolicies: Policies

  constructor(value: Class, options: ClassTypeOptions = {}) {
    if (typeof value !== 'function') throw new TypeError('ClassType wraps a class')
    if (!classIds.has(value)) classIds.set(value, checkedId(undefined))
    super(value, { ...options, id: options.id ?? classIds.get(value)! })
    this.init = options.init === true
    this.#instancePolicies = {
      eagerAttrs: checkedPolicy('instanceEagerAttrs', options.instanceEagerAttrs),
      lazyAttrs: checkedPolicy('instanceLazyAttrs', options.instanceLazyAttrs),
      allowedMethods: checkedPolicy('instanceAllowedMethods', options.instanceAllowedMethods),
      convertValue: (name, member) => this.convertValue(name, member),
    }
  }

  /** @internal */
  record(): PackedRecord {
    return ['HostClass', idToBytes(this.id), this.value.name, false, ...this.members()]
  }

  /** @internal */
  override described(name: string | null): unknown {
    return name === null && this.init ? this.value : super.described(name)
  }

  /** @internal */
  override call(name: string, args: unknown[]): unknown {
    if (name !== '__call__') return super.call(name, args)
    if (!this.init) throw new PythonError('TypeError', `cannot create '${this.value.name}' instances`)
    return new ClassInstance(new this.value(...(args as never[])), { ...this.#instancePolicies, classType: this })
  }
}

/** The class of an instance that was given no `classType`. It yields to any wrapper that the host makes itself. */
export class BareClass extends ClassType {}

/**
 * A module for the sandbox to import. Functions in `attrs` become host functions, nested modules become submodules,
 * other values are copied, and names that start with `_` are hidden.
 */
export class ExternalModule extends HostObject {
  /** Its declarations, for the type checker. */
  readonly stubs: string | undefined
  /** The public attributes. */
  readonly attrs: ReadonlyMap<string, unknown>

  constructor(attrs: Named, { stubs, id }: { stubs?: string; id?: string } = {}) {
    super(id)
    this.attrs = new Map(entriesOf(attrs).filter(([name]) => !name.startsWith('_')))
    this.stubs = stubs
  }

  /** @internal */
  record(): PackedRecord {
    const id = idToBytes(this.id)
    const shown = (name: string, value: unknown) => (isFunction(value) ? new FunctionReference(name, id) : value)
    return ['HostModule', id, new Map([...this.attrs].map(([name, value]) => [name, shown(name, value)]))]
  }

  /** @internal */
  original(): this {
    return this
  }

  /** @internal */
  read(): unknown {
    return MISSING
  }

  /** @internal */
  described(name: string | null): unknown {
    return name === null ? MISSING : this.attrs.get(name)
  }

  /** @internal */
  call(name: string, args: unknown[]): unknown {
    const member = this.attrs.get(name)
    return isFunction(member) ? member(...args) : MISSING
  }
}

const functionIds = new WeakMap<HostFunction, string>()

/** A function that crosses as a value. Its name is only for the program and for snapshots to show. */
export class FunctionValue extends HostObject {
  constructor(
    private readonly value: HostFunction,
    private readonly name = value.name || '<lambda>',
  ) {
    if (!functionIds.has(value)) functionIds.set(value, newFunctionId())
    super(functionIds.get(value))
  }

  record(): PackedRecord {
    if (/^class\b/.test(Function.prototype.toString.call(this.value))) {
      throw new TypeError(`it is the class ${this.value.name}; wrap it in ClassType`)
    }
    return ['HostFunction', this.name, idToBytes(this.id)]
  }

  original(): HostFunction {
    return this.value
  }

  read(): unknown {
    return MISSING
  }

  described(): unknown {
    return this.value
  }

  call(_name: string, args: unknown[]): unknown {
    return this.original()(...args)
  }
}
