/** `setTimeout` takes anything longer for no time at all. */
const LONGEST_MILLIS = 2 ** 31 - 1

/** Calls back once `seconds` have passed, however many they are. Returns a function that cancels that. */
export function after(seconds: number, callback: () => void): () => void {
  const end = performance.now() + 1000 * seconds
  let timer: ReturnType<typeof setTimeout> | undefined
  const wait = () => {
    const check = () => (performance.now() >= end ? callback() : wait())
    timer = setTimeout(check, Math.min(Math.max(Math.ceil(end - performance.now()), 0), LONGEST_MILLIS))
  }
  if (seconds !== Infinity) wait()
  return () => clearTimeout(timer)
}
