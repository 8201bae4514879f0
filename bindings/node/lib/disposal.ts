/// <reference lib="esnext.disposable" preserve="true" />

/** Gives the symbols of `using` to a runtime that lacks them, under the keys that compilers fall back on. */
const symbols = Symbol as { dispose?: symbol; asyncDispose?: symbol }
symbols.dispose ??= Symbol.for('Symbol.dispose')
symbols.asyncDispose ??= Symbol.for('Symbol.asyncDispose')

export {}
