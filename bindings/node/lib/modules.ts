import { andThen, entriesOf, find, MISSING, type Named } from './host-functions.js'
import { ExternalModule, HostObject } from './host-objects.js'
import { tuple } from './values.js'

/** Host modules, or their factories, by name. Later changes to it are seen. */
export type ExternalModules = Named<ExternalModule | (() => ExternalModule | PromiseLike<ExternalModule>)>

/** The host modules of one session. A factory runs once, when its module is first imported. */
export class Modules {
  readonly #made = new Map<string, ExternalModule>()

  constructor(private readonly given: ExternalModules) {}

  /** The module, a promise of it, or `MISSING`. */
  find(name: string): unknown {
    const found = this.#made.get(name) ?? find(this.given, name)
    if (found === MISSING) return MISSING
    return andThen(typeof found === 'function' ? found() : found, (module) => {
      if (!(module instanceof ExternalModule))
        throw new TypeError(`the host's factory for the module '${name}' must give an ExternalModule`)
      this.#made.set(name, module)
      return module
    })
  }

  /** The dotted name of the module that has this id. */
  nameOf(id: string): string | undefined {
    const [name, member] = this.member(id) ?? []
    return member instanceof ExternalModule ? name : undefined
  }

  /** A module, or an object in one, with its dotted name. A loaded dump may refer to one that was not imported here. */
  member(id: string): [string, HostObject] | undefined {
    return hostObjectsIn([...this.#made, ...entriesOf(this.given)]).find(([, member]) => member.id === id)
  }

  /** For the type checker: the stubs and attribute names of those of `names` that are modules, and of their submodules. */
  async declarations(names: string[]): Promise<Map<string, unknown>> {
    const found: [string, unknown][] = []
    for (const name of names) found.push([name, await this.find(name)])
    const declared = new Map<string, unknown>()
    for (const [name, member] of hostObjectsIn(found)) {
      if (member instanceof ExternalModule) declared.set(name, tuple([member.stubs, [...member.attrs.keys()]]))
    }
    return declared
  }
}

/** The modules among `found`, and the modules and objects in those, by dotted name. */
function hostObjectsIn(found: [string, unknown][]): [string, HostObject][] {
  for (const [path, member] of found) {
    if (member instanceof ExternalModule) {
      for (const [name, value] of member.attrs) found.push([`${path}.${name}`, value])
    }
  }
  return found.filter((entry): entry is [string, HostObject] => entry[1] instanceof HostObject)
}
