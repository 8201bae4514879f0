/** One line of a sandbox traceback. Lines and columns count from 1, and the end column is exclusive. */
export interface Frame {
  filename: string
  line: number
  column: number
  endLine: number
  endColumn: number
  functionName: string | null
  sourceLine: string | null
}

/**
 * A Python exception as a value. Throw one from host code to choose the class that is raised inside.
 *
 * `type` is a builtin such as `ValueError`, or a class of the library such as `json.JSONDecodeError`. Any other name
 * makes a subclass of `base`, or else of `Exception`.
 */
export class PythonError extends Error {
  readonly base: string

  constructor(type: string, message = '', options: ErrorOptions & { base?: string } = {}) {
    super(message, options)
    this.name = type
    this.base = options.base ?? type
  }
}

/** The base of montane's errors. */
export class MontyError extends Error {
  override name = 'MontyError'
}

export interface Raised {
  typeName: string
  base: string
  message: string
  frames: Frame[]
  rendered: string
}

/** An exception that left the sandbox. */
export abstract class MontyRaisedError extends MontyError {
  /** The class, as a traceback prints it. */
  readonly typeName: string
  readonly #raised: Raised

  constructor(raised: Raised, options?: ErrorOptions) {
    super(raised.message ? `${raised.typeName}: ${raised.message}` : raised.typeName, options)
    this.typeName = raised.typeName
    this.#raised = raised
  }

  /** The whole traceback as CPython prints it, its last line, or only the message. */
  display(format: 'traceback' | 'type-msg' | 'msg' = 'traceback'): string {
    const { rendered, message } = this.#raised
    const forms = { traceback: rendered.replace(/\n$/, '') || this.message, 'type-msg': this.message, msg: message }
    if (!Object.hasOwn(forms, format)) throw new RangeError(`format must be 'traceback', 'type-msg' or 'msg'`)
    return forms[format]
  }

  /** The frames of the sandbox, outermost first. */
  traceback(): Frame[] {
    return [...this.#raised.frames]
  }

  /** The exception itself, whose `base` is the nearest builtin class. */
  exception(): PythonError {
    return new PythonError(this.typeName, this.#raised.message, { base: this.#raised.base })
  }
}

/** Sandbox code raised an exception or passed a limit, or a dump was refused. The session lives on. */
export class MontyRuntimeError extends MontyRaisedError {
  override name = 'MontyRuntimeError'
}

/** A feed did not compile, so none of it ran. */
export class MontySyntaxError extends MontyRaisedError {
  override name = 'MontySyntaxError'
}

/** The type checker rejected a feed, so none of it ran. */
export class MontyTypingError extends MontyError {
  override name = 'MontyTypingError'

  /** The checker's report. */
  display(): string {
    return this.message
  }
}

/** A value cannot cross the boundary. The session lives on. */
export class MontyConversionError extends MontyError {
  override name = 'MontyConversionError'
}

/** The options contradict each other or ask for what this build lacks, or a worker cannot be started. */
export class MontyConfigurationError extends MontyError {
  override name = 'MontyConfigurationError'
}

/** The worker died or was ended. The session is lost, and the pool starts a new worker. */
export class MontyCrashedError extends MontyError {
  override name = 'MontyCrashedError'

  constructor(
    message: string,
    /** Whether the pool ended the worker for missing a deadline. */
    readonly timedOut = false,
    /** The worker's exit code, or `null` if it has none. */
    readonly exitStatus: number | null = null,
  ) {
    super(message)
  }
}

/** The text of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  try {
    return String(thrown instanceof Error ? thrown.message : thrown)
  } catch {
    return ''
  }
}

/** The exception that is raised inside for whatever host code threw. */
export function asPythonError(thrown: unknown): PythonError {
  if (thrown instanceof PythonError) return thrown
  if (thrown instanceof MontyRaisedError) return thrown.exception()
  if (thrown instanceof MontyConversionError) {
    return new PythonError(thrown.cause instanceof RangeError ? 'ValueError' : 'TypeError', thrown.message)
  }
  const name = thrown instanceof Error && /^\w+$/.test(thrown.name) ? thrown.name : 'Error'
  const type = name === 'Error' ? 'RuntimeError' : name
  return new PythonError(type, messageOf(thrown), { base: type === 'RangeError' ? 'ValueError' : type })
}
