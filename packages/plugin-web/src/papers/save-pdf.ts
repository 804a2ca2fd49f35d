import { HutchError } from '@hutch/core'
import type { Workspace } from '@hutch/plugin-workspace'
import type { Reply } from '@hutch/transport'
import { withDeadline } from '../deadline.js'
import { fetchGuarded } from '../download.js'
import { requireUrl } from '../urls.js'
import { arxiv, arxivPdf } from './arxiv.js'
import { refuseIfBusy } from './ask.js'
import { type Desk, paced, type Service } from './pace.js'
import { notFound, parseId } from './paper.js'
import { scholarPaper } from './semantic-scholar.js'

/** A PDF is many times the size of a page. */
const timeoutFactor = 4

function notSaved(url: URL, problem: string, hint = 'Give the person the link, to open in their browser.') {
  return new HutchError(
    'paper_unavailable',
    `${url.origin}${url.pathname} ${problem}, so nothing was saved.`,
    { hint },
  )
}

/** Judges by the bytes, since a login page may come with status 200, under any name and media type. */
async function pdfIn(url: URL, reply: Reply, maxMiB: number): Promise<Buffer> {
  if (reply.status !== 200) throw notSaved(url, `answered with status ${reply.status}`)
  const { bytes, cut } = await reply.bytes(Math.floor(maxMiB * 2 ** 20))
  if (!/^\s*%PDF-\d/.test(new TextDecoder().decode(bytes.subarray(0, 1024))))
    throw notSaved(url, 'is not a PDF. It may be a login page or a check for robots')
  if (cut)
    throw notSaved(url, `is larger than ${maxMiB} MiB`, 'An owner can raise plugins.web.papers.maxFileMiB.')
  if (!bytes.subarray(-4096).includes('%%EOF'))
    throw notSaved(url, 'ended before the PDF did', 'Try again later.')
  return bytes
}

function fetchPdf(desk: Desk, url: URL, service: Service, id: string): Promise<Buffer> {
  const { config, turn } = desk
  const limits = { host: url.host, seconds: config.timeout * timeoutFactor, signal: turn.signal }
  const headers = { accept: 'application/pdf, */*;q=0.1' }
  return withDeadline(limits, (signal) =>
    // The model did not compose the address, so a redirect can carry nothing out.
    fetchGuarded(url, config, { signal, headers, mayFollow: () => true }, (last, reply) => {
      refuseIfBusy(desk, service, reply)
      if (reply.status === 404 && service === arxiv) throw notFound(arxiv.name, id)
      return pdfIn(last, reply, config.papers.maxFileMiB)
    }),
  )
}

async function obtain(desk: Desk, written: string): Promise<{ name: string; bytes: Buffer }> {
  const id = parseId(written)
  if ('arxiv' in id) {
    const bytes = await paced(desk, arxiv, () => fetchPdf(desk, arxivPdf(desk, id.arxiv), arxiv, id.arxiv))
    return { name: `arxiv-${id.arxiv}`, bytes }
  }
  const paper = await scholarPaper(desk, id.scholar)
  const url = paper.pdf ? requireUrl(paper.pdf) : undefined
  const isOnArxiv = url && /(^|\.)arxiv\.org$/.test(url.hostname)
  const preprint = isOnArxiv ? url.href : paper.arxiv && `arXiv:${paper.arxiv}`
  if (url && !isOnArxiv) {
    try {
      return { name: paper.title, bytes: await fetchPdf(desk, url, { name: url.host, pauseMs: 0 }, written) }
    } catch (error) {
      if (!preprint || desk.turn.signal.aborted) throw error
    }
  }
  if (preprint) return obtain(desk, preprint)
  throw new HutchError('paper_unavailable', `No open-access PDF of ${written} is known.`, {
    hint: 'paper_details gives its abstract and link.',
  })
}

/** Saves a paper's open-access PDF in `papers/`, under a name that no file has. */
export async function savePdf(desk: Desk, workspace: Workspace, written: string): Promise<string> {
  const { name, bytes } = await obtain(desk, written)
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+(\.\d+(v\d+)?)?/gu) ?? ['paper']
  const path = `papers/${[...words.join('-')].slice(0, 60).join('')}.pdf`
  return `Saved ${await workspace.write(desk.turn, path, bytes, { unique: true })} (${Math.ceil(bytes.length / 1024)} KiB).`
}
