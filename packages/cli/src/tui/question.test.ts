import { expect, onTestFinished, test, vi } from 'vitest'
import { wordsFor } from '../terminal/words.js'
import { Question } from './question.js'

const request = { name: 'shell', args: { command: 'ls', network: true }, preview: 'ls' }

test('a question takes no key until it has been drawn and the keyboard has been still', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const question = new Question(request, wordsFor.en)
  function openAfter(ms) {
    vi.advanceTimersByTime(ms)
    question.rows(80, 20)
    return question.open
  }
  expect(openAfter(5000)).toBe(false)
  for (let key = 0; key < 5; key++) {
    expect(openAfter(400)).toBe(false)
    question.stir()
  }
  expect(openAfter(600)).toBe(true)
})

test('arguments that the preview leaves out are shown too', () => {
  expect(new Question(request, wordsFor.en).rows(80, 20).join('\n')).toContain('network: true')
})

test('neither Enter alone nor a remembered yes answers a call that must ask every time', () => {
  const question = new Question({ ...request, once: true }, wordsFor.en)
  const answer = (text) => {
    question.press({ name: 'text', text })
    return question.press({ name: 'return' })
  }
  expect(['', 'a', 's', 'always', 'session'].map(answer).filter(Boolean)).toEqual([])
  expect(answer('y')).toEqual({ approved: true, by: 'self' })
})
