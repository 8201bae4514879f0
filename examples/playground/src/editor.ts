import { indentWithTab } from '@codemirror/commands'
import { python } from '@codemirror/lang-python'
import { Prec } from '@codemirror/state'
import { keymap } from '@codemirror/view'
import { indentUnit } from '@codemirror/language'
import { basicSetup, EditorView } from 'codemirror'

import { element } from './page.js'

export class Editor {
  readonly #view: EditorView

  constructor(text: string, on: { change: (text: string) => void; run: () => void }) {
    const run = () => (on.run(), true)
    const extensions = [
      basicSetup,
      python(),
      indentUnit.of('    '),
      Prec.high(keymap.of([{ key: 'Mod-Enter', run }, indentWithTab])),
      EditorView.contentAttributes.of({ 'aria-label': 'Python source' }),
      EditorView.updateListener.of((update) => update.docChanged && on.change(this.text)),
    ]
    this.#view = new EditorView({ doc: text, extensions, parent: element('#editor', HTMLElement) })
  }

  get text(): string {
    return this.#view.state.doc.toString()
  }

  /** Undo brings the old text back. */
  set text(insert: string) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } })
  }
}
