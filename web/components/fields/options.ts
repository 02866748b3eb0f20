/** Values with their labels, or values that are their own labels. */
export type Options<T extends string> = Readonly<Partial<Record<T, string>>> | readonly T[];

export function listOptions<T extends string>(options: Options<T>): Array<[T, string]> {
  if (Array.isArray(options)) return options.map((value: T) => [value, value]);
  return Object.entries(options) as Array<[T, string]>;
}
