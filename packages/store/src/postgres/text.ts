// PostgreSQL's text can't hold NUL, so it is stored as an escape that begins with a noncharacter.

export const escaped = (value: unknown): unknown =>
  typeof value === "string" ? value.replace(/[\0\uffff]/g, (found) => (found === "\0" ? "\uffff0" : "\uffff1")) : value;

export const unescaped = (text: string): string =>
  text.replace(/\uffff([01])/g, (_, digit) => (digit === "0" ? "\0" : "\uffff"));
