/** What outlasts a reload. A browser may deny storage, so each of these can fail. */

import { createStore, get, set } from 'idb-keyval'

/** A run that waits, and what it had shown. */
export interface Saved {
  output: string
  dump: Uint8Array
}

const DRAFT = 'montane-playground-draft'
const dumps = () => createStore('montane-playground', 'dumps')

export const readDraft = () => localStorage.getItem(DRAFT)
export const keepDraft = (text: string) => localStorage.setItem(DRAFT, text)
export const readSaved = async () => get<Saved>('last', dumps())
export const keepSaved = async (saved: Saved) => set('last', saved, dumps())
