import type { Json, JsonObject } from "@postern/mcp-wire";

/** What the retry of a call must bring, and by when. */
interface Retry {
  state: unknown;
  questions: string[];
  until: number;
  /** Whether a person approved the call. */
  wasApproved: boolean;
}

/** Whether a request answers the tool's last question. Other state or answers would replay an earlier step. */
function continuesCall({ state, questions, until }: Retry, params: Json<JsonObject>): boolean {
  if (until <= Date.now() || params.get("requestState")?.value !== state) return false;
  const answered = [...(params.get("inputResponses")?.members.keys() ?? [])];
  return state !== undefined || (answered.length > 0 && answered.every((key) => questions.includes(key)));
}

/** Admitted calls that returned `input_required`, by fingerprint. Each may be retried once without a new approval. */
export class ExpectedRetries {
  readonly #retries = new Map<string, Retry>();

  get isEmpty(): boolean {
    return this.#retries.size === 0;
  }

  expect(fingerprint: string, asked: Json<JsonObject>, withinMs: number, wasApproved: boolean): void {
    for (const [other, { until }] of this.#retries) if (until < Date.now()) this.#retries.delete(other);
    this.#retries.set(fingerprint, {
      state: asked.get("requestState")?.value ?? undefined,
      questions: [...(asked.get("inputRequests")?.members.keys() ?? [])],
      until: Date.now() + withinMs,
      wasApproved,
    });
  }

  take(fingerprint: string, params: Json<JsonObject>): Retry | undefined {
    const retry = this.#retries.get(fingerprint);
    return retry && continuesCall(retry, params) && this.#retries.delete(fingerprint) ? retry : undefined;
  }
}
