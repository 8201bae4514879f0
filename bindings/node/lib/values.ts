/** The Python values that JavaScript has no type for. None of these runs any code in the sandbox. */

/** Python's `...`. */
export const ELLIPSIS: unique symbol = Symbol.for('montane.ellipsis')

/** An array that crosses as a tuple. Make one with `tuple`. */
export class MontyTuple<T = unknown> extends Array<T> {}

export function tuple<T>(items: Iterable<T>): MontyTuple<T> {
  return MontyTuple.from(items)
}

/** A named tuple. Its names are kept apart from its items, so that they cannot shadow the methods of an array. */
export class MontyNamedTuple extends Array<unknown> {
  readonly #typeName: string
  readonly #fields: readonly string[]

  static override get [Symbol.species](): ArrayConstructor {
    return Array
  }

  constructor(typeName: string, fields: readonly string[], values: readonly unknown[]) {
    super()
    if (fields.length !== values.length) throw new TypeError(`expected ${fields.length} values, got ${values.length}`)
    for (const value of values) this.push(value)
    this.#typeName = typeName
    this.#fields = fields
  }

  get typeName(): string {
    return this.#typeName
  }

  get fields(): readonly string[] {
    return this.#fields
  }

  /** The values by field name. */
  toObject(): Record<string, unknown> {
    return Object.fromEntries(this.#fields.map((name, index) => [name, this[index]]))
  }
}

export class MontyComplex {
  constructor(
    readonly real: number,
    readonly imag: number,
  ) {}
}

export class MontyDecimal {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text
  }

  toJSON(): string {
    return this.text
  }
}

export class MontyFraction {
  constructor(
    readonly numerator: number | bigint,
    readonly denominator: number | bigint,
  ) {}
}

export class MontyRange {
  constructor(
    readonly start: number | bigint,
    readonly stop: number | bigint,
    readonly step: number | bigint = 1,
  ) {}
}

/** Text that crosses as a `pathlib` path. Paths come back as strings. */
export class MontyPath {
  constructor(readonly text: string) {}
}

/** An instance of a sandbox class, or a host object that the host no longer knows. Passed back, it is the original. */
export class MontyClassProxy {
  constructor(
    readonly id: string,
    /** The name of the class. */
    readonly name: string,
    readonly isDataclass: boolean,
    /** As they were when the object crossed. */
    readonly attributes: Readonly<Record<string, unknown>>,
    /** Set for a host object. */
    readonly hostClass?: MontyClassTypeProxy,
  ) {}
}

/** A host class that this session's host no longer knows, as after loading a dump. */
export class MontyClassTypeProxy {
  constructor(
    readonly id: string,
    readonly name: string,
    readonly isDataclass: boolean,
    readonly attributes: Readonly<Record<string, unknown>>,
  ) {}
}

/** A function, a class or a constant of the interpreter. Passed back, it is the original again. */
export class MontyStdTypeProxy {
  constructor(
    readonly kind: 'function' | 'type' | 'constant',
    readonly name: string,
  ) {}
}
