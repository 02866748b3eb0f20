import { useState } from "preact/hooks";
import { createTextFile, DropZone, readFile } from "../../components/FileInput";
import { TextArea } from "../../components/fields/TextArea";
import { Notice } from "../../components/Notice";
import type { File as UserFile } from "../../generated/api";
import type { Store } from "../../work/store";
import { applyUndoable } from "../../work/undo";

/** Pasted text, or a file that takes precedence over it. */
export interface TableSource {
  text: string;
  file: UserFile | null;
}

export const EMPTY_TABLE: TableSource = { text: "", file: null };

export function getTableFile(
  { text, file }: TableSource,
  pastedName = "The pasted table",
): UserFile | null {
  return file ?? (text.trim() ? createTextFile(pastedName, text) : null);
}

export interface TableInputProps<T extends TableSource> {
  store: Store<T>;
  /** What the table holds, in lower case: "time course". */
  subject: string;
  /** A table that a button pastes. It is also the default placeholder. */
  example?: string;
  placeholder?: string;
  /** Shown until there is a table. */
  hint?: string;
}

/** A table to paste or load. The store's other members describe one table, and are reset with it. */
export function TableInput<T extends TableSource>(props: TableInputProps<T>) {
  const { store, subject, example, placeholder = example, hint } = props;
  const { text, file } = store.value;
  const [error, setError] = useState("");
  const setText = (typed: string) => {
    const isSameTable = !text || typed.split("\n", 1)[0] === text.split("\n", 1)[0];
    store.set({ ...(isSameTable ? store.value : store.initial), text: typed });
  };
  const replaceFile = (message: string, replacement: T["file"]) => {
    if (!file && !text) store.set({ ...store.value, file: replacement });
    else applyUndoable(message, () => store.set({ ...store.initial, file: replacement }));
  };
  const loadFile = async (files: File[]) => {
    try {
      if (files.length > 1) throw new Error(`${files.length} files were dropped; give one.`);
      if (files[0]) replaceFile(`Replaced the ${subject}.`, await readFile(files[0]));
      setError("");
    } catch (failure) {
      setError((failure as Error).message);
    }
  };
  return (
    <div class="table-input">
      {!file && (
        <TextArea
          label={`Paste the ${subject}`}
          placeholder={placeholder}
          hint={!text && hint}
          rows={4}
          value={text}
          onChange={setText}
        />
      )}
      <DropZone
        prompt={file?.name ?? "Or drop a text file or a workbook"}
        label={`${file ? "Replace" : "Load"} the ${subject}`}
        onFiles={loadFile}
      >
        {file && (
          <button
            type="button"
            aria-label={`Remove ${file.name}`}
            onClick={() => replaceFile(`Removed ${file.name}.`, null)}
          >
            Remove
          </button>
        )}
        {example && !file && !text && (
          <button type="button" onClick={() => setText(example)}>
            Use the example
          </button>
        )}
      </DropZone>
      {error && <Notice kind="error">{error}</Notice>}
    </div>
  );
}
