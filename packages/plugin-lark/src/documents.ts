import { explain } from '@hutch/core'
import { clip } from '@hutch/text/chat'
import * as z from 'zod'
import { type Api, path } from './api.js'
import { type Item, mayOpen, type Reader } from './sharing.js'

const mostDocuments = 3
const mostCharacters = 20_000

// Only the token is used: the link's own host is never called.
const documentLink =
  /https:\/\/[\w.-]{1,100}\.(?:feishu\.cn|larksuite\.com|larkoffice\.com)\/(docx|wiki|docs|sheets|base|slides|file|drive\/folder)\/(\w{10,64})/g

const wikiNode = z.object({ node: z.object({ obj_type: z.string(), obj_token: z.string() }) })

/** Why a link was not opened. */
export const noAccess = 'It must be shared with them by name, with this group, or by link.'

/** The Lark documents, files and folders that `text` links to, each once. */
export function linksIn(text: string): (Item & { link: string })[] {
  const found = [...text.matchAll(documentLink)].map(([link, kind = '', token = '']) => ({
    link,
    type: kind === 'drive/folder' ? 'folder' : kind,
    token,
  }))
  return [...new Map(found.map((item) => [item.token, item])).values()]
}

/** Whether a link may lead to a document of text. */
export const mayBeText = ({ type }: Item) => type === 'docx' || type === 'wiki'

/** The id of the document of text behind a link, if there is one. */
export async function documentBehind(api: Api, { type, token }: Item, signal: AbortSignal) {
  if (type !== 'wiki') return token
  const { node } = await api.call('GET', 'wiki/v2/spaces/get_node', {
    query: { token },
    signal,
    data: wikiNode,
  })
  return node.obj_type === 'docx' ? node.obj_token : undefined
}

/** The text of a linked document from `offset` on, or why it was not read. */
export async function readDocument(
  api: Api,
  item: Item & { link: string },
  reader: Reader,
  signal: AbortSignal,
  offset = 0,
): Promise<string> {
  const { link } = item
  const unsupported = `${link} was not read: only Lark documents and wiki pages of text can be.`
  if (!mayBeText(item)) return unsupported
  if (!(await mayOpen(api, item, reader, signal)))
    return `${link} was not read, because the sender is not known to have access. ${noAccess}`
  const document = await documentBehind(api, item, signal)
  if (!document) return unsupported
  const { content } = await api.call('GET', path`docx/v1/documents/${document}/raw_content`, {
    signal,
    data: z.object({ content: z.string() }),
  })
  const rest = content.slice(offset)
  const start = offset > 0 ? `, from character ${offset}` : ''
  const extent = rest.length > mostCharacters ? `, cut to ${mostCharacters} of ${rest.length} characters` : ''
  return `The text of ${link}${start}${extent}:\n${clip(rest, mostCharacters)}`
}

/** For each link to a Lark document in `text`, a note with its text or with why it was not read. */
export function readDocuments(
  api: Api,
  text: string,
  reader: Reader,
  signal: AbortSignal,
): Promise<string[]> {
  const links = linksIn(text)
  const notes = links
    .slice(0, mostDocuments)
    .map((item) =>
      readDocument(api, item, reader, signal).catch(
        (error) =>
          `${item.link} could not be read. The document must be shared with the bot. ${explain(error)}`,
      ),
    )
  const rest =
    links.length > mostDocuments ? [`Only the first ${mostDocuments} linked documents were read.`] : []
  return Promise.all([...notes, ...rest])
}
