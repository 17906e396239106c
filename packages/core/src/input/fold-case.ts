/** Text as a program that ignores case compares it, so that "ſ" is "s" and the Kelvin sign is "k". */
export const foldCase = (text: string): string => text.toUpperCase().toLowerCase();
