import { type ReactNode, useState } from "react";
import type { Values } from "../../../api";
import { pretty, prettyText } from "../../../exact-json";
import { count } from "../../../format";
import { present } from "../../../forms/field-specs";
import { type Field, fieldsOf, type Schema } from "../../../forms/field-values";
import { SchemaForm } from "../../../forms/schema-form";
import { can } from "../../../queries";
import { useWrite } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Code } from "../../../ui/code";
import { Notice } from "../../../ui/notice";
import { Card, keyed } from "../../../ui/page";
import type { ToolView } from "./tool-table";

const MAX_SHOWN = 100_000;
const AS_JSON: Field = {
  name: "arguments",
  kind: "json",
  required: false,
  nullable: false,
  description: "One JSON object",
  choices: [],
  fallback: undefined,
};

function bounded(text: string): ReactNode {
  return (
    <Code>
      {text.length > MAX_SHOWN
        ? `${text.slice(0, MAX_SHOWN)}\n… and ${count(text.length - MAX_SHOWN)} more characters`
        : text}
    </Code>
  );
}

function block(given: Values): ReactNode {
  const { type, text, mimeType, data } = Object(given);
  if (type === "text") return bounded(/^\s*[[{]/.test(text) ? prettyText(text) : String(text));
  const isPicture = type === "image" && /^image\/(?:png|jpeg|gif|webp)$/.test(mimeType);
  return isPicture ? (
    <img className="image" alt="What the tool returned" src={`data:${mimeType};base64,${data}`} />
  ) : (
    bounded(pretty(given))
  );
}

export function Playground({ tool }: { tool: ToolView }): ReactNode {
  const [asJson, setAsJson] = useState(false);
  const { data, isPending, mutateAsync } = useWrite("tools.call");
  const result = data as { content?: Values[]; structuredContent?: unknown; isError?: boolean } | undefined;
  const schema = tool.input_schema as unknown as Schema;
  const toggle = (
    <label className="check">
      <input type="checkbox" checked={asJson} onChange={() => setAsJson(!asJson)} /> As JSON
    </label>
  );
  return (
    <div className="columns">
      <Card title="Arguments" actions={toggle}>
        {can("tools.call") ? (
          // Both editors stay mounted, so that neither loses what was typed in it.
          [false, true].map((json) => (
            <div key={String(json)} hidden={json !== asJson}>
              {!json && fieldsOf(schema).length === 0 && <p className="muted">It names no arguments.</p>}
              <SchemaForm
                fields={present(json ? [AS_JSON] : fieldsOf(schema), undefined, false)}
                submit="Call"
                onSubmit={(values) => mutateAsync({ name: tool.name, arguments: json ? values.arguments : values })}
              />
            </div>
          ))
        ) : (
          <Notice>Calling a tool needs the scope tools:call.</Notice>
        )}
        <details>
          <summary>Schema</summary>
          <Code>{pretty(schema)}</Code>
        </details>
      </Card>
      <Card title="Result" actions={result && <Badge>{result.isError ? "error" : "ok"}</Badge>}>
        {!result && (
          <p className="empty" role="status">
            {isPending
              ? "Calling… If it needs approval, it waits for that."
              : "A call here is a real one, and is audited."}
          </p>
        )}
        {Array.isArray(result?.content) && keyed(result.content, block)}
        {result?.structuredContent !== undefined && bounded(pretty(result.structuredContent))}
      </Card>
    </div>
  );
}
