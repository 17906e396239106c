import type { ReactNode } from "react";

interface ComposerProps {
  text: string;
  /** While this is true, one can type but not send. */
  isBusy: boolean;
  onChange(text: string): void;
  onSend(): void;
  /** Buttons beside Send. */
  children: ReactNode;
}

export function Composer({ text, isBusy, onChange, onSend, children }: ComposerProps): ReactNode {
  return (
    <form
      className="composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy && text.trim()) onSend();
      }}
    >
      <textarea
        rows={1}
        aria-label="Message"
        placeholder="Message"
        title="Enter sends. Shift+Enter starts a new line."
        value={text}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      {children}
      <button type="submit" className="primary" disabled={isBusy}>
        Send
      </button>
    </form>
  );
}
