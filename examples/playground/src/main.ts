import { Monty } from 'montane/wasm'

import approval from '../examples/approval.py'
import chart from '../examples/chart.py'
import question from '../examples/question.py'
import tools from '../examples/tools.py'
import { Editor } from './editor.js'
import { button, element, messageOf, say } from './page.js'
import { Runs } from './runs.js'
import { keepDraft, keepSaved, readDraft, readSaved } from './storage.js'

const EXAMPLES: Record<string, string> = { tools, approval, question, chart }
const PACKAGES = 'dist/standard.bundle'

/** Gives `undefined`, and says so, if the browser denies the storage that `use` needs. */
async function stored<T>(consequence: string, use: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await use()
  } catch (error) {
    say(`${consequence}, since the browser denies this page storage: ${messageOf(error)}`)
    return undefined
  }
}

const files = new Map([['sample.csv', await (await fetch('examples/sample.csv')).bytes()]])

async function addFiles(added: FileList | null | undefined): Promise<void> {
  for (const file of Array.from(added ?? [])) files.set(file.name, await file.bytes())
  element('#files', HTMLElement).textContent = [...files.keys()].join(', ')
}

const hasPackages = (await fetch(PACKAGES, { method: 'HEAD' })).ok
const runs = new Runs(await Monty.create({ maxProcesses: 1, packages: hasPackages ? [PACKAGES] : [] }))

const UNKEPT = 'A reload will lose the text'
const editor: Editor = new Editor((await stored(UNKEPT, readDraft)) ?? tools, {
  change: (text) => void stored(UNKEPT, () => keepDraft(text)),
  run: () => button('run').click(),
})

button('run').onclick = () => runs.start(editor.text, files)
button('stop').onclick = () => runs.stop()

button('save').onclick = async () => {
  const saved = await runs.save()
  await stored('The dump is not saved', async () => {
    await keepSaved(saved)
    say(`Saved ${saved.dump.length.toLocaleString()} bytes. Reload the page, then load the dump`)
  })
}

// The dump goes on with its own source, so the editor keeps what it has.
button('load').onclick = () =>
  stored('No dump can be loaded', async () => {
    const saved = await readSaved()
    if (saved) await runs.load(saved)
    else say('There is no dump yet. Save one while a program waits')
  })

const examples = element('#example', HTMLSelectElement)
examples.onchange = () => {
  editor.text = EXAMPLES[examples.value] ?? editor.text
  examples.value = ''
}

const upload = element('#upload', HTMLInputElement)
upload.onchange = () => addFiles(upload.files)
addEventListener('dragover', (event) => event.preventDefault())
// Before the editor, which would paste the file in.
addEventListener(
  'drop',
  (event) => {
    if (!event.dataTransfer?.files.length) return
    event.preventDefault()
    event.stopPropagation()
    void addFiles(event.dataTransfer.files)
  },
  { capture: true },
)
