export function element<T extends Element>(selector: string, type: new () => T, within: ParentNode = document): T {
  const found = within.querySelector(selector)
  if (found instanceof type) return found
  throw new Error(`the page lacks ${selector}`)
}

export const button = (id: string) => element(`#${id}`, HTMLButtonElement)

export function say(status: string): void {
  element('#status', HTMLElement).textContent = status
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error))
