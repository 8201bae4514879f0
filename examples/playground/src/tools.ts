/** What the page lets a program do. */

import { tool } from 'montane/wasm'
import { z } from 'zod'

const ORDERS = [
  { id: 1, item: 'tea', count: 3 },
  { id: 2, item: 'coffee', count: 12 },
  { id: 3, item: 'tea', count: 4 },
  { id: 4, item: 'cocoa', count: 1 },
]
const PRICES = { tea: 2.5, coffee: 3.2, cocoa: 2.9 }

/** The tool behind `ask.py`. It carries text both ways, so that Python's values are shown and read exactly. */
export const ASK = 'ask_for_text'

/** `typed` gives what the person has just answered. */
export const toolsWith = (typed: () => string) => ({
  list_orders: tool({
    description: "Today's orders.",
    outputSchema: z.array(z.object({ id: z.int(), item: z.string(), count: z.int() })),
    execute: () => ORDERS,
  }),
  price_of: tool({
    description: 'The price of one cup.',
    inputSchema: z.object({ item: z.enum(['tea', 'coffee', 'cocoa']) }),
    outputSchema: z.number(),
    isAsync: true,
    execute: ({ item }) => PRICES[item],
  }),
  refund: tool({
    description: 'Pays an order back.',
    inputSchema: z.object({ order_id: z.int(), reason: z.string() }),
    needsApproval: true,
    isAsync: true,
    execute: ({ order_id }) => `order ${order_id} is refunded`,
  }),
  [ASK]: tool({
    inputSchema: z.object({ call: z.string(), problem: z.string() }),
    needsApproval: true,
    execute: typed,
  }),
})
