/** An instance of the module on the page's own thread, for `src/wasm/agents.rs`. It runs no program. */

import type { AgentCore } from '../protocol.js'

interface Exports {
  memory: WebAssembly.Memory
  ask_agent(number: number, size: number): void
  close_agent(number: number): void
}

const makers = new WeakMap<WebAssembly.Module, Promise<() => AgentCore>>()

async function instantiate(module: WebAssembly.Module): Promise<() => AgentCore> {
  let message: Uint8Array = new Uint8Array()
  const view = (address: number, size: number) => new Uint8Array(exports.memory.buffer, address >>> 0, size >>> 0)
  const unused = WebAssembly.Module.imports(module).map(({ name }) => [name, () => unreachable(name)] as const)
  const host = {
    ...Object.fromEntries(unused),
    read_order: (address: number) => view(address, message.length).set(message),
    emit: (address: number, size: number) => void (message = view(address, size).slice()),
  }
  const exports = (await WebAssembly.instantiate(module, { host })).exports as unknown as Exports
  let made = 0
  return () => {
    const number = made++
    return {
      answer(request) {
        message = request
        exports.ask_agent(number, request.length)
        return message
      },
      close: () => exports.close_agent(number),
    }
  }
}

function unreachable(name: string): never {
  throw new Error(`${name} is only for sessions`)
}

export async function newAgent(module: WebAssembly.Module): Promise<AgentCore> {
  if (!makers.has(module)) makers.set(module, instantiate(module))
  return (await makers.get(module)!)()
}
