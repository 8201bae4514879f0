/** A form for each call that waits. */

import type { Approval } from 'montane/wasm'

import { element } from './page.js'
import { ASK } from './tools.js'

/** The second click of a double click must not decide a call that the first one brought up. */
const SETTLING_MILLISECONDS = 500

export type Decide = (id: string, approves: boolean, typed: string) => void

function formFor({ id, tool, arguments: given }: Approval, decide: Decide): HTMLFormElement {
  const form = element(
    'form',
    HTMLFormElement,
    document.importNode(element('#call', HTMLTemplateElement).content, true),
  )
  const input = element('input', HTMLInputElement, form)
  const [yes, no] = [element('.main', HTMLButtonElement, form), element('[type=button]', HTMLButtonElement, form)]
  const isQuestion = tool === ASK
  const named = Object.entries(given).map(([name, value]) => `${name}=${JSON.stringify(value)}`)
  element('pre', HTMLElement, form).textContent = isQuestion ? String(given.call) : `${tool}(${named.join(', ')})`
  element('.problem', HTMLElement, form).textContent = isQuestion ? String(given.problem) : ''
  input.hidden = !isQuestion
  yes.textContent = isQuestion ? 'Answer' : 'Approve'

  yes.disabled = no.disabled = true
  setTimeout(() => (yes.disabled = no.disabled = false), SETTLING_MILLISECONDS)
  no.onclick = () => decide(id, false, '')
  form.onsubmit = (event) => {
    event.preventDefault()
    decide(id, true, input.value)
  }
  return form
}

export function showCalls(approvals: readonly Approval[], decide: Decide): void {
  const calls = element('#calls', HTMLElement)
  calls.replaceChildren(...approvals.map((approval) => formFor(approval, decide)))
  if (approvals[0]?.tool === ASK) element('input', HTMLInputElement, calls).focus()
}
