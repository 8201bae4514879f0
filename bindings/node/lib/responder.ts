import type { Boundary } from './boundary.js'
import { PythonError } from './errors.js'
import { andThen, find, FunctionReference, isFunction, MISSING, type Named } from './host-functions.js'
import { ClassType, FunctionValue, type HostObject } from './host-objects.js'
import { idFromBytes, isFunctionId } from './ids.js'
import { NOT_HANDLED, type OsHandler } from './os.js'
import type { ImageCallback } from './output.js'
import { typeNameOf } from './records.js'
import type { Call, Description, Question } from './protocol.js'

/** Puts the questions of one feed to the host's code. */
export class Responder {
  constructor(
    private readonly boundary: Boundary,
    private readonly lookup: Named,
    private readonly os: OsHandler | undefined,
    private readonly showImage: ImageCallback | undefined,
  ) {}

  /** Gives a value, `MISSING`, or a promise of either. It throws what the host's code throws. */
  ask(question: Question): unknown {
    const { boundary } = this
    switch (question[0]) {
      case 'function':
        return this.#call(question)
      case 'module':
        return boundary.modules.find(question[1])
      case 'stubs':
        return boundary.modules.declarations(question[1])
      case 'hints':
        // JavaScript has no annotations at run time.
        return MISSING
      case 'description':
        return this.#describe(question)
      case 'image':
        return this.showImage ? andThen(this.showImage.call(undefined, question[1], question[2]), () => null) : MISSING
      case 'lookup': {
        const [, name, object] = question
        if (object) return this.#object(object, name).read(name)
        const value = find(this.lookup, name)
        return isFunction(value) ? new FunctionReference(name) : value
      }
      default: {
        const { os } = this
        if (!os) return MISSING
        const reply = os(question[1], boundary.args(question[3]), boundary.kwargs(question[4]))
        return andThen(reply, (settled) => (settled === NOT_HANDLED ? MISSING : settled))
      }
    }
  }

  /** How the value that a snapshot was given for `name` crosses. */
  named(name: string, value: unknown): unknown {
    if (!isFunction(value)) return value
    return find(this.lookup, name) === value ? new FunctionReference(name) : new FunctionValue(value, name)
  }

  #find(id: Uint8Array, member: string | null): HostObject | undefined {
    return this.boundary.find(id, () => find(this.lookup, member ?? ''))
  }

  #object(id: Uint8Array, member: string): HostObject {
    const found = this.#find(id, member)
    if (found) return found
    throw isFunctionId(idFromBytes(id))
      ? new PythonError('NameError', `the host no longer has the function '${member}': a dump holds no host functions`)
      : new PythonError('AttributeError', 'the host no longer has this object: a dump holds no host objects')
  }

  /** JavaScript keeps no names of parameters, so this has only a docstring. */
  #describe([, name, object]: Description): unknown {
    const target = object ? this.#find(object, name)?.described(name) : find(this.lookup, name ?? '')
    if (!isFunction(target)) return MISSING
    const doc: unknown = Reflect.get(target, 'description')
    const isAsync = Reflect.get(target, Symbol.toStringTag) === 'AsyncFunction'
    return { doc: typeof doc === 'string' ? doc : null, is_async: isAsync }
  }

  #call([, name, object, packedArgs, packedKwargs]: Call): unknown {
    const args = this.boundary.args(packedArgs)
    if (packedKwargs.length > 0) {
      const kwargs = this.boundary.kwargs(packedKwargs)
      if (Object.keys(kwargs).length > 0) args.push(kwargs)
    }
    if (object) return this.#object(object, name).call(name, args)
    const found = find(this.lookup, name)
    if (isFunction(found)) return found(...args)
    if (found instanceof ClassType) return found.call('__call__', args)
    if (found === MISSING) return MISSING
    throw new PythonError('TypeError', `'${typeNameOf(found)}' object is not callable`)
  }
}
