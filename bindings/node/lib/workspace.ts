/** A filesystem in the session's own memory. */

import { type Check, checked, type Checks, flag, must, text } from './checks.js'
import { isPlainObject } from './packed/pack.js'
import type { Errand } from './protocol.js'

/** Text is saved as UTF-8. */
export type FileContent = Uint8Array | string

type ByName<T> = Readonly<Record<string, T>> | ReadonlyMap<string, T>

/** A private filesystem, with `/tmp` and the working directory `/workspace`, and an environment. */
export interface Workspace {
  /** What `/workspace` starts with, by relative path. */
  files?: ByName<FileContent> | undefined
  /** The whole environment. */
  environ?: ByName<string> | undefined
  /** In Node: changes to overlay mounts also last as long as the session, and are in its dumps. */
  keepOverlays?: boolean | undefined
}

const textOrBytes = must(
  'a Uint8Array or a string',
  (value) => typeof value === 'string' || value instanceof Uint8Array,
)

function bytes(name: string, content: unknown): Uint8Array {
  textOrBytes(name, content)
  return typeof content === 'string' ? new TextEncoder().encode(content) : (content as Uint8Array)
}

const mapping = must('a plain object or a Map', (value) => isPlainObject(value) || value instanceof Map)

function byName(check: Check): Check {
  return (name, given) => {
    mapping(name, given)
    const entries: [unknown, unknown][] = given instanceof Map ? [...given] : Object.entries(given as object)
    return entries.map(([key, value]) => [text(`a key of ${name}`, key), check(`${name}['${String(key)}']`, value)])
  }
}

const WORKSPACE: Checks<Workspace> = { files: byName(bytes), environ: byName(text), keepOverlays: flag }

export const checkWorkspace: Check = (name, value) => checked(name, value, WORKSPACE)

/** The files under a session's `/workspace`, by relative path. It works between feeds, and while one is paused. */
export class WorkspaceFiles {
  readonly #ask: (errand: Errand) => Promise<unknown>

  /** @internal */
  constructor(ask: (errand: Errand) => Promise<unknown>) {
    this.#ask = ask
  }

  /** The size of each file in bytes, sorted by name. */
  async list(): Promise<Map<string, number>> {
    return asMap(await this.#ask(['files', 'list']))
  }

  async get(name: string): Promise<Uint8Array | undefined> {
    return ((await this.#ask(['files', 'read', text('name', name) as string])) as Uint8Array | null) ?? undefined
  }

  /** Creates or replaces a file, and makes the directories above it. */
  async set(name: string, content: FileContent): Promise<void> {
    await this.#ask(['files', 'write', text('name', name) as string, bytes('content', content)])
  }

  /** Says whether there was such a file. */
  async delete(name: string): Promise<boolean> {
    return (await this.#ask(['files', 'remove', text('name', name) as string])) as boolean
  }

  /** The files that programs have created or changed since the last call. */
  async takeChanged(): Promise<Map<string, Uint8Array>> {
    return asMap(await this.#ask(['takeChangedFiles']))
  }
}

function asMap<T>(dict: unknown): Map<string, T> {
  return dict instanceof Map ? (dict as Map<string, T>) : new Map(Object.entries(dict as Record<string, T>))
}
