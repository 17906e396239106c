const SECRET_WORDS = [
  "secret",
  "pass(?:word|wd|phrase)",
  "credential",
  "authorization",
  "cookie",
  "signature",
  "token(?!s|iz)",
  "(?:api|access|private|license|subscription|signing|encryption)[-_ ]?key",
  "[-_](?:key|pat|pass|pwd|auth)\\b",
  "\\b(?:pass|pwd|auth|jwt|otp|sig)\\b",
];

/** Finds a word that marks a field, header or variable as holding a secret. */
export const SECRET_NAME = new RegExp(SECRET_WORDS.join("|"), "i");

export const REDACTED = "[redacted]";
