import type { Meta } from '@hutch/client'
import { fromEvent } from 'file-selector'
import { FolderUp, Paperclip } from 'lucide-react'
import { type DragEvent, useRef, useState } from 'react'
import { call, refresh } from '../actions.js'
import { explain } from '../format.js'
import { Button } from '../kit/button.js'
import { report, toast } from '../kit/toasts.js'
import { t } from '../preferences.js'
import { sendFiles } from './send-files.js'

/** Uploads have a folder of their own, so that none can become a prompt file or a skill by its name. */
const folder = 'uploads'
const mostFiles = 50_000
/** The pictures of one message that the model is shown, as well as told of. */
const mostPictureBytes = 5 * 2 ** 20

/** A file or a folder that the next message will name. */
interface Attachment {
  path: string
  image?: { data: string }
}

type Picked = File & { path?: string }

const pathOf = (file: Picked) => (file.path || file.webkitRelativePath || file.name).replace(/^\.?\//, '')

/** The folder that a file was picked with, if any. */
const topOf = (file: Picked) => /^[^/]+(?=\/)/.exec(pathOf(file))?.[0]

function pictureOf(file: File): Promise<Attachment['image']> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve({ data: String(reader.result).replace(/^[^,]*,/, '') })
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
}

/** The folders that were uploaded before, and whose files the person wants replaced. */
async function toReplace(files: Picked[], meta: Meta): Promise<Set<string | undefined>> {
  const tops = new Set(files.flatMap((file) => topOf(file) ?? []))
  const chosen = new Set<string | undefined>()
  for (const top of tops) {
    const exists = await call('files.list', { path: `${folder}/${top}`, limit: 1 }, meta).catch(() => false)
    const question = t(
      `"${top}" was uploaded before. Replace its files? Cancel keeps both, and numbers the new ones.`,
      `“${top}”之前上传过。要替换其中的文件吗？取消则两者都保留，新文件会加上编号。`,
    )
    if (exists && confirm(question)) chosen.add(top)
  }
  return chosen
}

/** Uploads the files, and gives what the next message is to name. None replaces a file unasked. */
async function uploadAll(files: Picked[], meta: Meta, onProgress: (more: number) => void) {
  const replaced = await toReplace(files, meta)
  const outgoing = files.map((file) => ({
    file,
    path: `${folder}/${pathOf(file)}`,
    unique: !replaced.has(topOf(file)),
  }))
  const sent = new Map<string, Attachment>()
  const failures: string[] = []
  let room = mostPictureBytes
  for (const [{ file }, { path, error }] of await sendFiles(outgoing, meta, onProgress)) {
    const top = topOf(file)
    if (error) failures.push(`${pathOf(file)}: ${explain(error)}`)
    else if (top) sent.set(`${top}/`, { path: `${folder}/${top}/` })
    else {
      const isShown = /^image\/(png|jpeg|gif|webp)$/.test(file.type) && file.size <= room
      if (isShown) room -= file.size
      sent.set(path, { path, image: isShown ? await pictureOf(file) : undefined })
    }
  }
  return { sent: [...sent.values()], failures }
}

/** The uploads of one chat. */
export type Uploads = ReturnType<typeof useUploads>

export function useUploads(meta: Meta) {
  const [attached, setAttached] = useState<Attachment[]>([])
  const [{ done, total }, setCounts] = useState({ done: 0, total: 0 })

  async function upload(files: Picked[]) {
    if (files.length === 0) return
    if (files.length > mostFiles)
      throw new Error(
        t(
          `That is more than ${mostFiles} files. Choose a smaller folder.`,
          `文件超过 ${mostFiles} 个，请选择更小的文件夹。`,
        ),
      )
    setCounts((now) =>
      now.done < now.total ? { ...now, total: now.total + files.length } : { done: 0, total: files.length },
    )
    const { sent, failures } = await uploadAll(files, meta, (more) =>
      setCounts((now) => ({ ...now, done: now.done + more })),
    )
    setAttached((before) => [...before.filter(({ path }) => !sent.some((one) => one.path === path)), ...sent])
    void refresh('files.')
    const failed = t(
      `${failures.length} of ${files.length} files were not uploaded.`,
      `${files.length} 个文件中有 ${failures.length} 个上传失败。`,
    )
    if (failures.length > 0) toast([failed, ...failures.slice(0, 3)].join('\n'), true)
  }

  const hasFiles = (event: DragEvent) => event.dataTransfer.types.includes('Files')
  const dropZone = {
    onDragOver: (event: DragEvent) => hasFiles(event) && event.preventDefault(),
    onDrop(event: DragEvent) {
      if (!hasFiles(event)) return
      event.preventDefault()
      fromEvent(event)
        .then((found) => upload(found.filter((file) => file instanceof File)))
        .catch(report)
    },
  }
  const pick = (files: FileList | null) => upload([...(files ?? [])]).catch(report)
  return { attached, setAttached, pick, dropZone, progress: done < total ? { done, total } : undefined }
}

function Picker({ uploads, folders }: { uploads: Uploads; folders?: boolean }) {
  const input = useRef<HTMLInputElement>(null)
  return (
    <>
      <Button
        icon={folders ? FolderUp : Paperclip}
        label={folders ? t('Upload a folder', '上传文件夹') : t('Upload files', '上传文件')}
        onClick={() => input.current?.click()}
      />
      <input
        ref={input}
        hidden
        multiple
        type="file"
        {...(folders && { webkitdirectory: '' })}
        onChange={({ target }) => {
          void uploads.pick(target.files)
          target.value = ''
        }}
      />
    </>
  )
}

export const UploadButtons = ({ uploads }: { uploads: Uploads }) => (
  <>
    <Picker uploads={uploads} />
    <Picker uploads={uploads} folders />
  </>
)
