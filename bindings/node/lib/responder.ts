import type { Boundary } from './boundary.js'
import { PythonError } from './errors.js'
import { andThen, find, FunctionReference, isFunction, MISSING, type Named } from './host-functions.js'
import { ClassType } from './host-objects.js'
import { NOT_HANDLED, type OsHandler } from './os.js'
import type { Call, Question } from './protocol.js'

/** Puts the questions of one feed to the host's code. */
export class Responder {
  constructor(
    private readonly boundary: Boundary,
    private readonly lookup: Named,
    private readonly os: OsHandler | undefined,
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
      case 'lookup': {
        const [, name, object] = question
        return object ? boundary.hostObject(object).read(name) : named(name, find(this.lookup, name))
      }
      default: {
        const { os } = this
        if (!os) return MISSING
        const reply = os(question[1], boundary.args(question[3]), boundary.kwargs(question[4]))
        return andThen(reply, (settled) => (settled === NOT_HANDLED ? MISSING : settled))
      }
    }
  }

  #call([, name, object, packedArgs, packedKwargs]: Call): unknown {
    const args = this.boundary.args(packedArgs)
    if (packedKwargs.length > 0) {
      const kwargs = this.boundary.kwargs(packedKwargs)
      if (Object.keys(kwargs).length > 0) args.push(kwargs)
    }
    if (object) return this.boundary.hostObject(object).call(name, args)
    const found = find(this.lookup, name)
    if (isFunction(found)) return found(...args)
    if (found instanceof ClassType) return found.call('__call__', args)
    if (found === MISSING) return MISSING
    throw new PythonError('TypeError', `'${name}' is not callable`)
  }
}

/** The value of a name, as it crosses. */
export function named(name: string, value: unknown): unknown {
  return isFunction(value) ? new FunctionReference(name) : value
}
