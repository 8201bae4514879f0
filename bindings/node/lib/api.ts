/** What both builds export. */

export { MontyArray, type TypedArray } from './arrays.js'
export * from './datetime.js'
export {
  type Frame,
  MontyConfigurationError,
  MontyConversionError,
  MontyCrashedError,
  MontyError,
  MontyRuntimeError,
  MontySyntaxError,
  MontyTypingError,
  PythonError,
} from './errors.js'
export type { HostFunction } from './host-functions.js'
export { ClassInstance, ClassType, type ClassTypeOptions, ExternalModule, type Policies } from './host-objects.js'
export type { ExternalModules } from './modules.js'
export type {
  CheckoutOptions,
  FeedOptions,
  OsPolicy,
  PoolOptions,
  ResourceLimits,
  SnapshotOptions,
  TypeCheckFormat,
} from './options.js'
export * from './os.js'
export { CollectStreams, CollectString, type ImageCallback, type PrintCallback, type Stream } from './output.js'
export type { Approval, Decision, Outcome, ToolCall } from './sandbox/outcome.js'
export type { ResumeOptions, RunOptions, SandboxLoadOptions, SandboxOptions } from './sandbox/sandbox.js'
export { type Schema, tool, type Tool, type ToolContext, type Tools } from './sandbox/tool.js'
export { MontySession } from './session.js'
export {
  type ExternalResult,
  FunctionSnapshot,
  FutureSnapshot,
  MontyComplete,
  NameLookupSnapshot,
  type PendingCall,
  type SettledResult,
  type Snapshot,
  type SourceRange,
} from './snapshots.js'
export { MontyColumn, MontyDataFrame, MontyIndex, MontySeries, type Vector } from './tables.js'
export * from './values.js'
export { type FileContent, type Workspace, WorkspaceFiles } from './workspace.js'
