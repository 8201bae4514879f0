// After `npm run build` in bindings/node, serve the repository with any static server and open this folder.

import { Monty, MontyRuntimeError, MontySyntaxError } from 'montane/wasm'

/** @import { FunctionSnapshot, MontySession, Snapshot, SnapshotOptions } from 'montane/wasm' */

const SAVED = 'montane-playground'
const MAX_OUTPUT_CHARACTERS = 200_000

/** @template {Element} T @param {string} id @param {new () => T} type */
function element(id, type) {
  const found = document.getElementById(id)
  if (found instanceof type) return found
  throw new Error(`the page lacks #${id}`)
}

const button = (/** @type {string} */ id) => element(id, HTMLButtonElement)
const [code, answer] = [element('code', HTMLTextAreaElement), element('answer', HTMLInputElement)]
const [output, status] = [element('output', HTMLElement), element('status', HTMLElement)]
const pauseForm = element('pause', HTMLFormElement)

/** @type {MontySession | undefined} */
let session
/** @type {FunctionSnapshot | undefined} */
let paused
let printed = 0

/** @param {string} text @param {boolean} running */
function showState(text, running = false) {
  status.textContent = text
  button('run').disabled = running
  button('stop').disabled = !running
  button('load').disabled = running || localStorage.getItem(SAVED) === null
  pauseForm.hidden = !paused
}

/** Whatever a program prints stays text. @param {string} className @param {string} text */
function append(className, text) {
  output.append(Object.assign(document.createElement('span'), { className, textContent: text }))
  output.scrollTop = output.scrollHeight
}

/** @type {SnapshotOptions} */
const options = {
  printCallback(stream, text) {
    if ((printed += text.length) > MAX_OUTPUT_CHARACTERS) throw new Error('the output is too long to show')
    append(stream, text)
  },
  imageCallback(data, type) {
    const src = URL.createObjectURL(new Blob([data.slice()], { type }))
    const onload = () => URL.revokeObjectURL(src)
    output.append(
      Object.assign(document.createElement('img'), { src, onload, alt: 'A figure that the program showed' }),
    )
  },
}

/** @param {unknown} value */
function asJson(value) {
  try {
    return JSON.stringify(value, (_, /** @type {unknown} */ part) => {
      if (part instanceof Map || part instanceof Set || part instanceof Uint8Array) return [...part]
      return typeof part === 'bigint' ? String(part) : part
    })
  } catch {
    return '(a value that contains itself)'
  }
}

/** @param {FunctionSnapshot} call */
async function showPause(call) {
  const keywords = Object.entries(call.kwargs).map(([name, value]) => `${name}=${asJson(value)}`)
  const variables = Object.entries(await call.variables()).map(([name, repr]) => `${name} = ${repr}`)
  element('call', HTMLElement).textContent =
    `${call.functionName}(${[...call.args.map(asJson), ...keywords].join(', ')})`
  element('variables', HTMLElement).textContent = variables.join('\n')
  paused = call
  showState('Paused')
  answer.select()
}

/** Runs on to the end, or to a call of a host function. @param {() => Promise<Snapshot>} begin */
async function advance(begin) {
  paused = undefined
  showState('Running…', true)
  try {
    let step = await begin()
    for (; step.kind !== 'complete'; step = await step.resumeAuto()) {
      if (step.kind === 'function' && !step.isOsFunction) return await showPause(step)
    }
    if (step.output !== null) append('value', asJson(step.output))
    showState('Finished')
  } catch (error) {
    append(
      'stderr',
      error instanceof MontyRuntimeError || error instanceof MontySyntaxError ? error.display() : String(error),
    )
    showState('Failed')
  }
}

const pool = await Monty.create({ maxProcesses: 1 }).catch((/** @type {unknown} */ error) => {
  status.textContent = String(error)
  throw error
})

async function freshSession() {
  output.replaceChildren()
  printed = 0
  await session?.close()
  return (session = await pool.checkout({ limits: { maxFeedDurationSecs: 30, maxMemory: 256e6 } }))
}

button('run').onclick = () => advance(async () => (await freshSession()).feedStart(code.value, options))
button('stop').onclick = () => session?.interrupt()

code.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) button('run').click()
})

pauseForm.addEventListener('submit', (event) => {
  event.preventDefault()
  const call = paused
  try {
    const returnValue = /** @type {unknown} */ (JSON.parse(answer.value))
    if (call) void advance(() => call.resume({ returnValue }))
  } catch {
    showState('The answer is not JSON: text needs double quotes')
  }
})

button('save').onclick = async () => {
  try {
    const dump = (await paused?.dump()) ?? []
    const base64 = btoa(Array.from(dump, (byte) => String.fromCharCode(byte)).join(''))
    localStorage.setItem(SAVED, JSON.stringify([code.value, output.textContent, base64]))
    showState(`Saved ${dump.length.toLocaleString()} bytes. Reload the page, then load the dump`)
  } catch (error) {
    showState(`Not saved: ${String(error)}`)
  }
}

button('load').onclick = () =>
  advance(async () => {
    const saved = /** @type {unknown} */ (JSON.parse(localStorage.getItem(SAVED) ?? ''))
    const [source, earlierOutput, base64] = /** @type {[string, string, string]} */ (saved)
    const fresh = await freshSession()
    code.value = source
    append('stdout', earlierOutput)
    return fresh.loadSnapshot(
      Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)),
      options,
    )
  })

showState('Ready')
