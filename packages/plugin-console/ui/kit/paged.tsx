import { type ReactNode, useState } from 'react'
import { t } from '../preferences.js'
import { Button } from './button.js'

const pageSize = 50

/** The start of a long list, with a button for more. Drawing a thousand cards would freeze the page. */
export function Paged<Item>({ items, children }: { items: Item[]; children(shown: Item[]): ReactNode }) {
  const [limit, setLimit] = useState(pageSize)
  const hidden = items.length - limit
  return (
    <>
      {children(items.slice(0, limit))}
      {hidden > 0 && (
        <Button onClick={() => setLimit(limit * 2)}>
          {t(`Show more (${hidden} left)`, `显示更多（还有 ${hidden} 项）`)}
        </Button>
      )}
    </>
  )
}
