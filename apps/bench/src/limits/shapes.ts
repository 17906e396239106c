const repeated = (item: string, times: number): string => `[${`${item},`.repeat(Math.floor(times) - 1)}${item}]`;

/** JSON that is costly in one way or another. `size` is bytes, but for the last four it is levels or values. */
export const SHAPES = {
  text: (size: number) => `"${"x".repeat(size)}"`,
  "wide text": (size: number) => `"漢${"x".repeat(size)}"`,
  escapes: (size: number) => `"${'\\\\\\"'.repeat(size / 4)}"`,
  "white space": (size: number) => `[${"\r".repeat(size)}]`,
  "[{},…]": (size: number) => repeated("{}", size / 3),
  "[0,…]": (size: number) => repeated("0", size / 2),
  levels: (size: number) => "[".repeat(size) + "]".repeat(size),
  objects: (size: number) => repeated("{}", size),
  links: (size: number) => repeated('{"type":"resource_link","uri":"a:b"}', size / 3),
  keys: (size: number) => `{${Array.from({ length: size }, (_, at) => `"k${at}":0`).join()}}`,
};

export type Shape = keyof typeof SHAPES;
