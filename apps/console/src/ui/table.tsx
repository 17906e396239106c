import { type ReactNode, useState } from "react";
import { count } from "../format";

interface TableProps<Row> {
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  /** Each column, by its heading. */
  columns: Record<string, (row: Row) => ReactNode>;
  /** The column that takes the width left over, and is cut to fit it. */
  fill?: string;
  actions?(row: Row): ReactNode;
  empty: ReactNode;
}

const ROWS_AT_ONCE = 100;

export function Table<Row>({ rows, keyOf, columns, fill, actions, empty }: TableProps<Row>): ReactNode {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  if (rows.length === 0) return <p className="empty">{empty}</p>;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, which a keyboard must be able to do */}
      <div className="scroll" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {Object.keys(columns).map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
              {actions && (
                <th>
                  <span className="hidden">Actions</span>
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map((row) => (
              <tr key={keyOf(row)}>
                {Object.entries(columns).map(([heading, cell]) => {
                  const content = cell(row);
                  const isCut = heading === fill;
                  return (
                    <td
                      key={heading}
                      className={isCut ? "fill" : undefined}
                      title={isCut && typeof content === "string" ? content : undefined}
                    >
                      {content}
                    </td>
                  );
                })}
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
      {rows.length > shown && (
        <button type="button" className="link" onClick={() => setShown(shown + ROWS_AT_ONCE)}>
          Show more of {count(rows.length)}
        </button>
      )}
    </>
  );
}
