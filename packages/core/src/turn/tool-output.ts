import type { Outcome } from '../contracts/hooks.js'
import type { ToolOutput } from '../contracts/tool.js'
import { toImage } from '../image.js'

const brand = Symbol.for('hutch.toolOutput')

/** Marks what a tool returns as text with pictures, or as a failure, and not as data to be sent as JSON. */
export function toolOutput(output: ToolOutput): ToolOutput {
  return Object.assign({ [brand]: true }, output)
}

/** What the model gets for a value that a tool returned. */
export function toOutcome(value: unknown): Outcome {
  if (typeof value === 'string') return { text: value, isError: false }
  if (typeof value !== 'object' || value === null || !(brand in value)) {
    return { text: JSON.stringify(value) ?? '', isError: false }
  }
  const { text = '', images, isError = false } = value as unknown as ToolOutput
  return { text, images: images?.map(toImage), isError }
}
