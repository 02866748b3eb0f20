import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { createTextFile, DropZone } from "../../components/FileInput";
import { TextArea } from "../../components/fields/TextArea";
import { Panel } from "../../components/layout/Panel";
import { formatCount } from "../../formatting/numbers";
import { FileList } from "./FileList";
import type { ScanFileStore } from "./scanFileStore";
import type { ReadState } from "./useScanFiles";

interface Props {
  title: string;
  /** What the files hold, such as "measured scans". */
  subject: string;
  formats: string;
  store: ScanFileStore;
  reading: ReadState;
  footer?: ComponentChildren;
  /** Further buttons. */
  children?: ComponentChildren;
}

export function FilesPanel({ title, subject, formats, store, reading, footer, children }: Props) {
  const [isPasting, setPasting] = useState(false);
  const names = store.entries.map(({ name }) => name);
  const hasFiles = names.length > 0;
  const actions = (
    <>
      <span class="hint" role="status">
        {describeReading(store, reading)}
      </span>
      {reading.progress && <progress value={reading.progress.fraction} aria-label="Reading" />}
      <button type="button" onClick={() => store.removeFiles(names)}>
        Remove all
      </button>
    </>
  );
  return (
    <Panel title={title} actions={hasFiles && actions}>
      <div class={hasFiles ? "compact" : undefined}>
        <DropZone
          prompt={hasFiles ? "Drop more here" : `Drop ${subject} here: files or a directory`}
          label={`Choose ${subject}`}
          directorySubject={subject}
          multiple
          onFiles={store.addFiles}
        >
          <button type="button" onClick={() => setPasting(true)}>
            Paste columns
          </button>
          {children}
        </DropZone>
      </div>
      {isPasting && <PasteForm store={store} onClose={() => setPasting(false)} />}
      {hasFiles ? <FileList store={store} reading={reading} /> : <p class="hint">{formats}</p>}
      {footer}
    </Panel>
  );
}

function describeReading({ entries, scans }: ScanFileStore, { waitingCount }: ReadState): string {
  if (waitingCount > 0) return `Reading ${formatCount(waitingCount, "file")}…`;
  const rejectedCount = entries.filter(({ file }) => file?.error).length;
  const total = `${formatCount(scans.length, "scan")} in ${formatCount(entries.length, "file")}`;
  return rejectedCount > 0 ? `${total}, ${rejectedCount} not read` : total;
}

function PasteForm({ store, onClose }: { store: ScanFileStore; onClose(): void }) {
  const [text, setText] = useState("");
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => form.current?.querySelector("textarea")?.focus(), []);
  const addText = () => {
    let name = "Pasted columns";
    for (let number = 2; store.entries.some((entry) => entry.name === name); number++) {
      name = `Pasted columns ${number}`;
    }
    void store.addFiles([createTextFile(name, `${text.trimEnd()}\n`)]);
    onClose();
  };
  return (
    <div class="stack" ref={form}>
      <TextArea
        label="Columns of position and dose, from a spreadsheet or the scanning software"
        placeholder={"Depth (mm)\t10x10 cm\n0\t51.2\n1\t56.3"}
        value={text}
        onChange={setText}
      />
      <div class="row">
        <button type="button" class="primary" disabled={!text.trim()} onClick={addText}>
          Add
        </button>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
      </div>
    </div>
  );
}
