import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { File as UserFile } from "../generated/api";

interface Props {
  label: string;
  accept?: string;
  multiple?: boolean;
  onFiles(files: File[]): unknown;
}

/** A file as the operations take it. */
export async function readFile(file: File): Promise<UserFile> {
  return { name: file.name, content: new Uint8Array(await file.arrayBuffer()) };
}

export function createTextFile(name: string, text: string): UserFile {
  return { name, content: new TextEncoder().encode(text) };
}

export function FileButton({ label, accept, multiple, onFiles }: Props) {
  return (
    <label class="button">
      {label}
      <input
        type="file"
        class="visually-hidden"
        accept={accept}
        multiple={multiple}
        onChange={({ currentTarget: input }) => {
          onFiles([...(input.files ?? [])]);
          input.value = ""; // Or the same file could not be chosen twice.
        }}
      />
    </label>
  );
}

function DirectoryButton({ subject, onFiles }: Pick<Props, "onFiles"> & { subject: string }) {
  return (
    <label class="button">
      Choose a directory
      <input
        type="file"
        class="visually-hidden"
        aria-label={`Choose a directory of ${subject}`}
        {...{ webkitdirectory: true }}
        onChange={({ currentTarget: input }) => {
          const files = [...(input.files ?? [])];
          onFiles(listVisibleFiles(files.map((file) => new File([file], file.webkitRelativePath))));
          input.value = "";
        }}
      />
    </label>
  );
}

/** Omits a directory's hidden files, and sorts the others, which browsers list in any order. */
function listVisibleFiles(files: File[]): File[] {
  const collator = new Intl.Collator("en", { numeric: true });
  return files
    .filter(({ name }) => !name.includes("/."))
    .sort((a, b) => collator.compare(a.name, b.name));
}

interface DropZoneProps extends Props {
  prompt: string;
  /** What a directory holds. It adds a picker for one. */
  directorySubject?: string;
  /** Further buttons. */
  children?: ComponentChildren;
}

/** Takes files and directories, by drop or by picker. */
export function DropZone(props: DropZoneProps) {
  const [over, setOver] = useState(false);
  return (
    <fieldset
      class={over ? "drop over" : "drop"}
      aria-label={props.prompt}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={async ({ dataTransfer }) => {
        setOver(false);
        const files = await Promise.all([...(dataTransfer?.items ?? [])].map(readDroppedItem));
        props.onFiles(listVisibleFiles(files.flat()));
      }}
    >
      <p>{props.prompt}</p>
      <div class="row">
        <FileButton {...props} />
        {props.directorySubject && (
          <DirectoryButton subject={props.directorySubject} onFiles={props.onFiles} />
        )}
        {props.children}
      </div>
    </fieldset>
  );
}

async function readDroppedItem(item: DataTransferItem): Promise<File[]> {
  const entry = item.webkitGetAsEntry();
  if (entry?.isDirectory) {
    // Chromium cannot list an entry from a file:// page, and offers handles on secure pages only.
    const handle = (item as ItemWithHandle).getAsFileSystemHandle?.();
    return handle ? readHandle(await handle, "") : readEntry(entry);
  }
  const file = item.getAsFile();
  return file ? [file] : [];
}

type Handle =
  FileSystemFileHandle | (FileSystemDirectoryHandle & { values(): AsyncIterable<Handle> });
type ItemWithHandle = DataTransferItem & { getAsFileSystemHandle?(): Promise<Handle> };

async function readHandle(handle: Handle, directory: string): Promise<File[]> {
  const path = directory + handle.name;
  if (handle.kind === "file") return [new File([await handle.getFile()], path)];
  const files: File[] = [];
  for await (const child of handle.values()) files.push(...(await readHandle(child, `${path}/`)));
  return files;
}

async function readEntry(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) =>
      (entry as FileSystemFileEntry).file(done, fail),
    );
    // Simulation runs often have one name, each in its own directory.
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  // A directory is listed in batches, until an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(readEntry))).flat());
  }
}
