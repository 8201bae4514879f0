/** A tool as its host declares it. */

export interface SchemaIssue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

export type SchemaResult<T> =
  { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly SchemaIssue[] }

type ToJsonSchema = (options: { readonly target: string }) => Record<string, unknown>

/** A [Standard Schema](https://standardschema.dev) that also gives its JSON Schema, as those of zod 4.2 and later do. */
export interface Schema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly version: 1
    readonly vendor: string
    readonly validate: (value: unknown) => SchemaResult<Output> | Promise<SchemaResult<Output>>
    readonly jsonSchema: { readonly input: ToJsonSchema; readonly output: ToJsonSchema }
    readonly types?: { readonly input: Input; readonly output: Output } | undefined
  }
}

export type ErrorClass = abstract new (...args: never[]) => Error

export interface ToolContext {
  /** Aborted when the run is, or when the sandbox is closed. */
  readonly signal: AbortSignal
}

export interface Tool<Input = never, Result = unknown> {
  /** What it is called inside. In an object of tools, its key by default. */
  readonly name?: string | undefined
  /** Its docstring. */
  readonly description?: string | undefined
  /** The schema of an object whose properties are its parameters. Without one it takes none. */
  readonly inputSchema?: Schema<unknown, Input> | undefined
  /** Its result is validated with this, and only what comes out crosses. */
  readonly outputSchema?: Schema<Result, unknown> | undefined
  /** Whether a call waits for `resume` before it starts. */
  readonly needsApproval?: boolean | ((input: Input) => boolean | PromiseLike<boolean>) | undefined
  /** Errors that a program can catch by name. They keep their own public properties that are plain data. */
  readonly raises?: readonly ErrorClass[] | undefined
  /** Whether a program awaits it, so that calls can overlap. By default, whether `execute` is an `async` function. */
  readonly isAsync?: boolean | undefined
  readonly execute: (input: Input, context: ToolContext) => Result | PromiseLike<Result>
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each tool has types of its own
export type AnyTool = Tool<any, any>

export type Tools = Readonly<Record<string, AnyTool>> | readonly AnyTool[]

/** Gives `declared` back. It lets TypeScript type `execute` and `needsApproval` by the schemas. */
export function tool<Input = Record<string, never>, Result = unknown>(
  declared: Tool<Input, Result>,
): Tool<Input, Result> {
  return declared
}
