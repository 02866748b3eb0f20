// Pyodide's None is `undefined`, while the operations' types say `null`.

/** Hides an array from `toPy`, which would copy it to a memoryview before Python made it bytes. */
class FileContent {
  readonly byteArray: Uint8Array;

  constructor(byteArray: Uint8Array) {
    this.byteArray = byteArray;
  }
}

/** Also leaves out properties that are undefined, so that their defaults apply. */
export function convertForPython(value: unknown): unknown {
  if (value === null) return undefined;
  if (typeof value !== "object") return value;
  if (value instanceof Uint8Array) return new FileContent(value);
  if (Array.isArray(value)) return value.map(convertForPython);
  const argument = Object.entries(value).filter(([, item]) => item !== undefined);
  return new Map(argument.map(([key, item]) => [key, convertForPython(item)]));
}

export function convertForPage(value: unknown): unknown {
  if (value === undefined) return null;
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(convertForPage);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, convertForPage(item)]),
  );
}
