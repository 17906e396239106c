import type { ReactNode } from "react";
import { Empty } from "./page";
import { Pager, type Paging, usePaging } from "./paging";

interface TableProps<Row> {
  /** The whole list, which is paged here; or, with `paging`, one page of it. */
  rows: readonly Row[];
  /** `false` shows every row. */
  paging?: Paging | false;
  keyOf(row: Row): string | number;
  /** Each column, by its heading. On a phone a row is a card, and the first column is its title. */
  columns: Record<string, (row: Row) => ReactNode>;
  /** The column that takes the width left over. Unless it is the first, it is cut to two lines; no other is ever cut. */
  fill?: string;
  actions?(row: Row): ReactNode;
  /** A sentence, or an `<Empty>`. */
  empty: ReactNode;
}

export function Table<Row>({ rows, paging, keyOf, columns, fill, actions, empty }: TableProps<Row>): ReactNode {
  const headings = Object.keys(columns);
  const own = usePaging(`${headings[0]?.toLowerCase().replace(/\W+/g, "_")}_page`);
  const shown = paging !== undefined ? rows : rows.slice(own.offset, own.offset + own.size);
  const cell = (row: Row, heading: string): ReactNode => {
    const content = columns[heading]?.(row);
    const isFill = heading === fill;
    return (
      <td key={heading} className={isFill ? "fill" : undefined} data-label={heading}>
        <div title={isFill && typeof content === "string" ? content : undefined}>{content}</div>
      </td>
    );
  };
  return (
    <div className="list">
      {shown.length === 0 ? (
        typeof empty === "string" ? (
          <Empty>{empty}</Empty>
        ) : (
          empty
        )
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, which a keyboard must be able to do
        <div className="scroll" tabIndex={0}>
          <table>
            <thead>
              <tr>
                {headings.map((heading) => (
                  <th key={heading}>{heading}</th>
                ))}
                {actions && (
                  <th className="actions">
                    <span className="hidden">Actions</span>
                  </th>
                )}
              </tr>
            </thead>
            <tbody>
              {shown.map((row) => (
                <tr key={keyOf(row)}>
                  {headings.map((heading) => cell(row, heading))}
                  {actions && (
                    <td className="actions">
                      <div className="row">{actions(row)}</div>
                    </td>
                  )}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {paging !== false && <Pager paging={paging ?? { ...own, total: rows.length }} shown={shown.length} />}
    </div>
  );
}
