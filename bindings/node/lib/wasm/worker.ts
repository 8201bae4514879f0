/** The Web Worker: it hands orders to the WebAssembly module, `src/wasm`, and gives that its imports. */

import { type FromWorker, Mailbox, type ToWorker } from './messages.js'

interface Exports {
  memory: WebAssembly.Memory
  initialize(): void
  serve(size: number): void
}

/** The most that `getRandomValues` fills in one call. */
const RANDOM_BYTES = 65_536

let exports: Exports
let mailbox: Mailbox | undefined
let order: Uint8Array = new Uint8Array()
let interrupted = false

function post(message: FromWorker, ...transfer: Transferable[]): void {
  postMessage(message, { transfer })
}

/** Addresses and sizes arrive as signed numbers. */
function view(address: number, size: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(exports.memory.buffer, address >>> 0, size >>> 0)
}

function emit(address: number, size: number, blocked = false): void {
  const step = view(address, size).slice()
  post({ step, blocked, memory: exports.memory.buffer.byteLength }, step.buffer)
}

/** Arguments lie on the call stack, so each level that passes these on takes 8 kB of it. */
const BALLAST = new Array<number>(1024).fill(0)

function descend(this: number): number {
  return this === 0 ? 0 : 1 + (Reflect.apply(descend, this - 1, BALLAST) as number)
}

/** The only way to measure the engine's stack is to use it. */
function hasCallStack(): boolean {
  try {
    return descend.call(16) > 0
  } catch {
    return false
  }
}

/** The bundles of servers that ignore ranges. */
const wholeBundles = new Map<string, Uint8Array>()

/** It blocks, as an import does. Only a worker may do that. */
function fetchRange(url: string, start: number, end: number): Uint8Array {
  const whole = wholeBundles.get(url)
  if (whole) return whole.subarray(start, end)
  const request = new XMLHttpRequest()
  request.open('GET', url, false)
  request.responseType = 'arraybuffer'
  request.setRequestHeader('Range', `bytes=${start}-${end - 1}`)
  request.send()
  const bytes = new Uint8Array(request.response as ArrayBuffer)
  if (request.status === 206) return bytes
  if (request.status !== 200) throw new Error(`the status is ${request.status}`)
  wholeBundles.set(url, bytes)
  return bytes.subarray(start, end)
}

const host = {
  /** Leaves the bytes in place of an order, and gives their size; or, negated, that of the reason for a failure. */
  fetch(address: number, size: number, start: number, end: number) {
    try {
      return (order = fetchRange(new TextDecoder().decode(view(address, size)), start, end)).length
    } catch (error) {
      return -(order = new TextEncoder().encode(String(error))).length
    }
  },
  emit,
  read_order(address: number) {
    view(address, order.length).set(order)
    order = new Uint8Array()
  },
  emit_and_wait(address: number, size: number) {
    emit(address, size, true)
    order = mailbox!.take(() => post({ wantsMore: true }))
    return order.length
  },
  fill_randomly(address: number, size: number) {
    const bytes = view(address, size)
    for (let at = 0; at < bytes.length; at += RANDOM_BYTES)
      crypto.getRandomValues(bytes.subarray(at, at + RANDOM_BYTES))
  },
  can_wait: () => mailbox !== undefined,
  has_call_stack: hasCallStack,
  is_interrupted: () => mailbox?.interrupted ?? interrupted,
  monotonic_millis: () => performance.now(),
  unix_millis: () => Date.now(),
}

async function take(message: ToWorker): Promise<void> {
  if ('module' in message) {
    mailbox = message.mailbox && new Mailbox(message.mailbox)
    exports = (await WebAssembly.instantiate(message.module, { host })).exports as unknown as Exports
    exports.initialize()
  } else {
    ;({ order, interrupted } = message)
    exports.serve(order.length)
  }
}

let taken = Promise.resolve()

addEventListener('message', ({ data }: MessageEvent<ToWorker>) => {
  taken = taken.then(() => take(data)).catch((error: unknown) => post({ failure: String(error) }))
})
