// Compares two explanations of a string: that a person wrote it as a name, and that each character was drawn at random.

type CharClass = "vowel" | "consonant" | "upper" | "digit" | "separator";

/** Roughly how often, in a name such as `Qwen2.5-Coder` or `getUserById`, each class of character follows another. */
const FOLLOWS: Record<CharClass, Record<CharClass, number>> = {
  vowel: { vowel: 0.13, consonant: 0.7, upper: 0.04, digit: 0.02, separator: 0.11 },
  consonant: { vowel: 0.48, consonant: 0.31, upper: 0.05, digit: 0.02, separator: 0.14 },
  upper: { vowel: 0.28, consonant: 0.17, upper: 0.38, digit: 0.04, separator: 0.13 },
  digit: { vowel: 0.01, consonant: 0.05, upper: 0.06, digit: 0.53, separator: 0.35 },
  separator: { vowel: 0.1, consonant: 0.4, upper: 0.25, digit: 0.23, separator: 0.02 },
};
/** Roughly how often each letter occurs in English, in percent, from a to z. */
const LETTERS = [8, 2, 4, 4, 12, 2, 2, 3, 8, 0.2, 0.8, 4.5, 3, 7, 7, 3, 0.2, 7, 7, 8, 3, 1.1, 1.1, 0.4, 1.5, 0.2];
const VOWEL_PERCENT = 39.5;

function classOf(char: string): CharClass {
  if (char >= "a" && char <= "z") return "aeiouy".includes(char) ? "vowel" : "consonant";
  if (char >= "A" && char <= "Z") return "upper";
  return char >= "0" && char <= "9" ? "digit" : "separator";
}

/** The chance of a character in a name, given its class. */
function chanceOf(char: string, kind: CharClass): number {
  if (kind === "digit") return 0.1;
  if (kind === "separator") return char === "+" ? 0.01 : 0.4;
  const percent = LETTERS[char.toLowerCase().charCodeAt(0) - 97] as number;
  return percent / (kind === "upper" ? 100 : kind === "vowel" ? VOWEL_PERCENT : 100 - VOWEL_PERCENT);
}

/** By how many bits a string is more likely to be random than to be a name. It is negative for a name. */
export function randomnessOf(value: string): number {
  const isMixedCase = /[a-z]/.test(value) && /[A-Z]/.test(value);
  const alphabet = isMixedCase || /[^A-Za-z\d]/.test(value) ? 64 : 36;
  let [bits, previous]: [number, CharClass] = [0, "separator"];
  for (const char of isMixedCase ? value : value.toLowerCase()) {
    const kind = classOf(char);
    bits -= Math.log2(alphabet * FOLLOWS[previous][kind] * chanceOf(char, kind));
    previous = kind;
  }
  return bits;
}
