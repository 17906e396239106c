import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { PosternError } from "@postern/core";

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** AES-256-GCM. Gives `BASE64:context`: the IV, ciphertext and tag, then the context, which is authenticated as AAD. */
export function encrypt(key: Buffer, text: string, context: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, iv).setAAD(Buffer.from(context));
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return `${Buffer.concat([iv, body, cipher.getAuthTag()]).toString("base64")}:${context}`;
}

export const contextIn = (sealed: string): string => sealed.slice(sealed.indexOf(":") + 1);

export function decrypt(key: Buffer, sealed: string, context: string): string {
  try {
    const bytes = Buffer.from(sealed.slice(0, sealed.indexOf(":")), "base64");
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch (cause) {
    throw new PosternError(
      "secret_key",
      `The stored secret of ${context} is damaged. Restore the database from a backup.`,
      { cause },
    );
  }
}
