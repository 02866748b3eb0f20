import { signal } from "@preact/signals";
import { route } from "../app/router";
import { FileButton } from "../components/FileInput";
import { Notice } from "../components/Notice";
import { downloadFile } from "../formatting/download";
import { storageProblem } from "./indexedDb";
import { getWork, replaceWork, restoreWork } from "./store";
import { applyUndoable, discardUndoSteps, undoLastStep, undoSteps } from "./undo";
import { readWorkFile, writeWorkFile } from "./workFile";

// Cleared work must not stay in memory for the next person at a shared PC.
const CLEAR_UNDO_TIMEOUT_MS = 60_000;

const errorMessage = signal<string | null>(null);

/** Runs a menu action on the work of all tabs, and shows its error. */
async function runAction(action: () => unknown): Promise<void> {
  try {
    await restoreWork();
    await action();
    errorMessage.value = null;
  } catch (error) {
    errorMessage.value = `${(error as Error).message} Your current work is unchanged.`;
  }
}

function saveWork(): void {
  downloadFile("dosedesk-work.json", writeWorkFile(getWork()));
}

async function openWork(file: File): Promise<void> {
  const work = await readWorkFile(file);
  applyUndoable(`Opened ${file.name}.`, () => replaceWork(work), true);
}

function clearWork(): void {
  applyUndoable("All inputs and files are cleared.", () => replaceWork({}), true);
  const expiring = undoSteps.value;
  setTimeout(() => {
    undoSteps.value = undoSteps.value.filter((step) => !expiring.includes(step));
  }, CLEAR_UNDO_TIMEOUT_MS);
}

export function WorkMenu() {
  return (
    <div class="work-menu">
      <button type="button" onClick={() => runAction(saveWork)}>
        Save work
      </button>
      <FileButton
        label="Open work"
        accept=".json"
        onFiles={([file]) => file && runAction(() => openWork(file))}
      />
      <button type="button" onClick={() => runAction(clearWork)}>
        Clear all
      </button>
    </div>
  );
}

const STORAGE_PROBLEMS = {
  denied:
    "This browser does not let DoseDesk store data, so a reload loses your work. " +
    "Use Save work, or ask IT to allow site data for this page.",
  full:
    "The browser's storage is full, so a reload loses your latest changes. " +
    "Use Save work, or ask IT for more space in your browser profile.",
  newer:
    "This browser holds work from a newer DoseDesk, which this version leaves untouched. " +
    "A reload loses changes made here: use Save work, or open the newer version.",
};

export function WorkNotices() {
  const step = undoSteps.value.at(-1);
  const isUndoShown = step && [undefined, route.value.section].includes(step.section);
  return (
    <>
      {storageProblem.value && (
        <Notice kind="warning">{STORAGE_PROBLEMS[storageProblem.value]}</Notice>
      )}
      {errorMessage.value && (
        <Notice kind="error" onDismiss={() => (errorMessage.value = null)}>
          {errorMessage.value}
        </Notice>
      )}
      {isUndoShown && (
        <div class="toast">
          <Notice kind="info" action={["Undo", undoLastStep]} onDismiss={discardUndoSteps}>
            {step.message}
          </Notice>
        </div>
      )}
    </>
  );
}
