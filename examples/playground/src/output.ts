/** What a run has shown. Whatever a program prints stays text. */

import type { Outcome } from 'montane/wasm'

import { element } from './page.js'

const output = element('#output', HTMLElement)
const addresses: string[] = []

function addressOf(bytes: Uint8Array, type: string): string {
  addresses.push(URL.createObjectURL(new Blob([bytes.slice()], { type })))
  return addresses.at(-1)!
}

function add<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, fields: Partial<HTMLElementTagNameMap[Tag]>): void {
  output.appendChild(Object.assign(document.createElement(tag), fields)).scrollIntoView({ block: 'end' })
}

export function clear(): void {
  output.replaceChildren()
  for (const address of addresses.splice(0)) URL.revokeObjectURL(address)
}

export function addText(textContent: string, className = ''): void {
  if (textContent) add('pre', { textContent, className })
}

export const text = () => Array.from(output.querySelectorAll('pre'), (part) => part.textContent).join('\n')

export function addOutcome({ text, error, approvals, images, files }: Outcome): void {
  for (const image of images)
    add('img', { src: addressOf(image, 'image/png'), alt: 'A figure that the program showed' })
  // The text ends with a line for each call that waits, which is meant for a model.
  const lines = text.split('\n')
  addText(lines.slice(0, lines.length - approvals.length).join('\n'), error ? 'failed' : '')
  for (const [name, bytes] of files) {
    add('a', { href: addressOf(bytes, 'application/octet-stream'), download: name, textContent: `Download ${name}` })
  }
}
