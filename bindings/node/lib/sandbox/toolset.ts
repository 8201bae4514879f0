/** A sandbox's tools: checked when it is made, and called as its programs ask. */

import { checked, type Checks, flag, must, text } from '../checks.js'
import { messageOf } from '../errors.js'
import { isFunction } from '../host-functions.js'
import type { Waiting } from './agent.js'
import { describeRaised, failureAnswer, wrongArguments, wrongResult } from './failures.js'
import { fromJson, toJson } from './json.js'
import type { AnyTool, ErrorClass, Schema, ToolContext, Tools } from './tool.js'

export type Arguments = Record<string, unknown>

const isSchema = (value: unknown) => {
  const standard = (value as Partial<Schema> | null)?.['~standard']
  return isFunction(standard?.validate) && isFunction(standard.jsonSchema?.input)
}
const schema = must('a Standard Schema that gives a JSON Schema, as those of zod 4.2 do', isSchema)
const isErrorClass = (type: unknown) => isFunction(type) && type.prototype instanceof Error

const CHECKS: Checks<AnyTool> = {
  name: text,
  description: text,
  inputSchema: schema,
  outputSchema: schema,
  needsApproval: must('true, false or a function', (value) => typeof value === 'boolean' || isFunction(value)),
  raises: must('an array of subclasses of Error', (value) => Array.isArray(value) && value.every(isErrorClass)),
  isAsync: flag,
  execute: must('a function', isFunction),
}

/** Making one takes far longer than making a sandbox. */
const jsonSchemas = { input: new WeakMap<Schema, Arguments>(), output: new WeakMap<Schema, Arguments>() }

function jsonSchema(given: Schema, side: 'input' | 'output'): Arguments {
  const made = jsonSchemas[side].get(given) ?? given['~standard'].jsonSchema[side]({ target: 'draft-2020-12' })
  jsonSchemas[side].set(given, made)
  return made
}

export class HostTool {
  readonly isAsync: boolean
  readonly #schemas: { parameters: Arguments; returns: Arguments | null }

  constructor(
    readonly name: string,
    readonly declared: AnyTool,
  ) {
    try {
      checked('the tool', declared, CHECKS)
      const { inputSchema, outputSchema, isAsync, execute } = declared
      CHECKS.execute('execute', execute)
      this.isAsync = isAsync ?? Reflect.get(execute, Symbol.toStringTag) === 'AsyncFunction'
      const parameters = inputSchema ? jsonSchema(inputSchema, 'input') : { type: 'object' }
      if (parameters.type !== 'object' && !('$ref' in parameters))
        throw new TypeError('inputSchema must be of an object')
      this.#schemas = { parameters, returns: outputSchema ? jsonSchema(outputSchema, 'output') : null }
    } catch (cause) {
      throw new TypeError(`the tool ${name} cannot be used: ${messageOf(cause)}`, { cause })
    }
  }

  /** In the form that `montane-agent` reads. */
  describe(everyRaised: ReadonlySet<ErrorClass>): object {
    const { description = '', needsApproval = false, raises = [] } = this.declared
    const flags = { is_async: this.isAsync, needs_approval: needsApproval !== false }
    return { name: this.name, description, ...this.#schemas, ...flags, raises: describeRaised(raises, everyRaised) }
  }

  async validate(given: string): Promise<Arguments> {
    const result = await this.declared.inputSchema?.['~standard'].validate(fromJson(given))
    if (result?.issues) throw wrongArguments(this.name, result.issues)
    return result ? (result.value as Arguments) : {}
  }

  async needsApproval(input: Arguments): Promise<boolean> {
    const { needsApproval = false } = this.declared
    return isFunction(needsApproval) ? needsApproval(structuredClone(input)) : needsApproval
  }

  /** The answer that makes the call return. */
  async call(input: Arguments, context: ToolContext): Promise<string> {
    const returned: unknown = await this.declared.execute(input, context)
    const result = (await this.declared.outputSchema?.['~standard'].validate(returned)) ?? { value: returned }
    if (result.issues) throw wrongResult(this.name, result.issues)
    try {
      return `[${toJson(result.value)}]`
    } catch (cause) {
      throw new TypeError(`cannot pass the result of ${this.name}() to the sandbox: ${messageOf(cause)}`, { cause })
    }
  }
}

export class Toolset {
  readonly #tools: HostTool[]
  readonly #byName: Map<string, HostTool>
  readonly #raised: Set<ErrorClass>

  constructor(given: Tools) {
    this.#tools = Object.entries(given).map(([key, declared]) => {
      const name = (declared as AnyTool | null)?.name ?? (Array.isArray(given) ? undefined : key)
      if (name === undefined) throw new TypeError(`tools[${key}] needs a name, since tools is an array`)
      return new HostTool(name, declared)
    })
    this.#byName = new Map(this.#tools.map((tool) => [tool.name, tool]))
    this.#raised = new Set(this.#tools.flatMap((tool) => tool.declared.raises ?? []))
  }

  get description(): string {
    return JSON.stringify(this.#tools.map((tool) => tool.describe(this.#raised)))
  }

  find(name: unknown): HostTool | undefined {
    return this.#byName.get(name as string)
  }

  /** The answer that makes a call raise. */
  failure(thrown: unknown): string {
    return failureAnswer(thrown, this.#raised)
  }

  /** The arguments of a call that waited in a dump, which must come out as they were shown. */
  async revalidate([, , name, wasAsync, given, shown]: Waiting): Promise<Arguments> {
    const tool = this.find(name)
    let reason = tool ? `the tool was ${wasAsync ? 'async' : 'not async'} then` : 'there is no such tool'
    // What was given repeats the validation exactly. What was shown keeps a default such as a new UUID.
    for (const source of tool?.isAsync === wasAsync ? [given, shown] : []) {
      try {
        const input = await tool!.validate(source)
        if (toJson(input) === shown) return input
        reason = 'the tool would now get other arguments than were shown'
      } catch (error) {
        reason = messageOf(error)
      }
    }
    throw new RangeError(`the tools no longer fit the call of ${name} that waits for approval: ${reason}`)
  }
}
