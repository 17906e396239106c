import { type Download, fieldIssuesOf, type Operation, PosternError, withoutFlags } from "@postern/core";

/** The error as a form needs it: with `data.issues`, and unless the CLI is asking, with no advice on flags. */
export function errorFor(error: PosternError, operation: Operation, input: object, isCli: boolean): PosternError {
  const issues = fieldIssuesOf(error, operation, input);
  return new PosternError(error.code, isCli ? error.message : withoutFlags(error.message), {
    data: issues.length > 0 ? { ...Object(error.data), issues } : error.data,
    ...(error.retryAfterSeconds && { retryAfterSeconds: error.retryAfterSeconds }),
  });
}

/** The output with no advice on flags in its warnings and notes, or in those of its rows. */
export function withPlainAdvice(output: unknown): unknown {
  if (Array.isArray(output)) return output.map(withPlainAdvice);
  const advice = ["warnings", "advice", "notes", "skipped"].flatMap((field) => {
    const lines: unknown = Object(output)[field];
    return Array.isArray(lines)
      ? [[field, lines.map((line) => (typeof line === "string" ? withoutFlags(line) : line))]]
      : [];
  });
  return advice.length > 0 ? { ...Object(output), ...Object.fromEntries(advice) } : output;
}

/** Reads the file only as fast as the client takes it. A failure on the way breaks the connection. */
export function fileResponse({ filename, content_type, text }: Download, headers: Record<string, string>): Response {
  const pieces = text[Symbol.asyncIterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    cancel: async () => void (await pieces.return?.()),
  });
  return new Response(body, {
    headers: { ...headers, "content-type": content_type, "content-disposition": `attachment; filename="${filename}"` },
  });
}
