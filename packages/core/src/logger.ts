type Log = (fields: object, message: string) => void;

/** The part of pino's interface that Postern uses. */
export interface Logger {
  info: Log;
  warn: Log;
  error: Log;
}

export const silentLogger: Logger = { info() {}, warn() {}, error() {} };
