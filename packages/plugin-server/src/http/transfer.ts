import { basename } from 'node:path'
import { unescape as unescapeText } from 'node:querystring'
import { Readable } from 'node:stream'
import type { Uploaded } from '@hutch/client'
import { HutchError } from '@hutch/core'
import { askerFor } from '../asker.js'
import { openFolder } from '../files/folder.js'
import { problemOf } from '../problem.js'
import type { Runtime } from '../runtime.js'
import { bodyOf, piecesOf } from './body.js'
import type { Visit } from './door.js'

const maxFormFiles = 200

async function target(runtime: Runtime, request: Request, { bearer, signal }: Visit) {
  const { bot, services } = runtime.ctx
  const { path, unique, ...meta } = Object.fromEntries(new URL(request.url).searchParams)
  if (!services.workspace) throw new HutchError('route_unknown', 'Files need the workspace plugin.')
  const scope = bot.scope({ ...(await askerFor(runtime, bearer, meta)), signal })
  return {
    folder: await openFolder(services.workspace, runtime.quota, scope),
    path,
    unique: unique === 'true',
  }
}

function named(path: string | undefined): string {
  if (path) return path
  throw new HutchError('input_invalid', 'Say which file.', { hint: 'Add ?path=notes.txt.' })
}

/** Streams a body into a file, which is written wholly or not at all. */
export async function upload(runtime: Runtime, request: Request, visit: Visit): Promise<Response> {
  const { folder, path, unique } = await target(runtime, request, visit)
  const pieces = piecesOf(request, runtime.config.maxUploadBytes, 'maxUploadBytes')
  return Response.json(await folder.write(named(path), pieces, unique))
}

/** Writes the files of a form, each at the path that is its field's name, URL-encoded. One that fails leaves the others be. */
export async function uploadMany(runtime: Runtime, request: Request, visit: Visit): Promise<Response> {
  const { folder, unique } = await target(runtime, request, visit)
  const body = await bodyOf(request, runtime.config.maxBodyBytes)
  const form = await new Response(body, { headers: request.headers }).formData().catch((cause) => {
    const hint = 'Send multipart/form-data, or one file with PUT.'
    throw new HutchError('input_invalid', 'The body is not a form.', { cause, hint })
  })
  const files = [...form]
  if (files.length > maxFormFiles)
    throw new HutchError('too_large', `A form may have up to ${maxFormFiles} files.`, {
      hint: 'Send several.',
    })
  async function write([path, value]: (typeof files)[number]): Promise<Uploaded> {
    try {
      const content = typeof value === 'string' ? value : Buffer.from(await value.arrayBuffer())
      if (content.length <= runtime.config.maxUploadBytes)
        return await folder.write(unescapeText(path), content, unique)
      throw new HutchError('too_large', `A file may have up to ${runtime.config.maxUploadBytes} bytes.`)
    } catch (error) {
      return { error: problemOf(error, folder.scope.role, runtime.ctx.log) }
    }
  }
  return Response.json(await Promise.all(files.map(write)))
}

/** Streams a file. Whatever it holds, a browser saves it and never runs it. */
export async function download(runtime: Runtime, request: Request, visit: Visit): Promise<Response> {
  const { folder, path } = await target(runtime, request, visit)
  const { handle, size } = await folder.open(named(path))
  const name = encodeURIComponent(basename(named(path))).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  )
  const headers = {
    'content-type': 'application/octet-stream',
    'content-length': String(size),
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
    'content-security-policy': "sandbox; default-src 'none'",
  }
  if (size === 0 || request.method === 'HEAD') {
    await handle.close()
    return new Response(null, { headers })
  }
  return new Response(Readable.toWeb(handle.createReadStream({ end: size - 1 })), { headers })
}
