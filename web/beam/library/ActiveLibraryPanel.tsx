import { FileButton } from "../../components/FileInput";
import { Disclosure } from "../../components/layout/Disclosure";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { downloadFile } from "../../formatting/download";
import { formatCount } from "../../formatting/numbers";
import type { File as UserFile } from "../../generated/api";
import { useOperation } from "../../hooks/useOperation";
import { call } from "../../runtime/pythonClient";
import { applyReplacement } from "../../work/undo";
import { useFileLoader } from "../files/useFileLoader";
import { fitOptions } from "../fit/fitOptions";
import { activeLibrary } from "./activeLibrary";
import { AccuracyTable, LibraryContents } from "./LibraryDetails";

/** Null selects the built-in library. Replacing the user's own library can be undone. */
export function activateLibrary(library: UserFile | null): void {
  const previous = activeLibrary.value.library;
  applyReplacement(previous && `Replaced the library ${previous.name}.`, () => {
    activeLibrary.set({ library });
    if (library) fitOptions.set({ method: "likelihood" });
  });
}

function activateModel(model: UserFile | null): void {
  const previous = activeLibrary.value.model;
  applyReplacement(previous && `Removed the model ${previous.name}.`, () => {
    activeLibrary.set({ model });
    if (model) fitOptions.set({ method: "refined" });
  });
}

export function ActiveLibraryPanel() {
  const { library, model } = activeLibrary.value;
  const opened = useOperation("beam.library.open", { library });
  const { error, withContents } = useFileLoader();
  // A file is activated only once Python has accepted it, so a damaged one changes nothing.
  const openLibrary = withContents(async ([file]) => {
    await call("beam.library.open", { library: file });
    activateLibrary(file);
  });
  const openModel = withContents(async ([file]) => {
    await call("beam.open_model", { model: file });
    activateModel(file);
  });

  return (
    <Panel
      title={`Library in use: ${library?.name ?? "built in"}`}
      actions={
        <>
          {library && (
            <button type="button" onClick={() => downloadFile(library.name, library.content)}>
              Save library
            </button>
          )}
          <FileButton label="Open a library" onFiles={openLibrary} />
          <FileButton label="Open a trained model" onFiles={openModel} />
          {library && (
            <button type="button" onClick={() => activateLibrary(null)}>
              Use the built-in library
            </button>
          )}
        </>
      }
    >
      {error && <Notice kind="error">{error.message}</Notice>}
      {model && (
        <Notice kind="info" action={["Remove the model", () => activateModel(null)]}>
          PCA/SVR, its refinement and the CNN use your trained model, {model.name}.
        </Notice>
      )}
      <OperationResult computation={opened}>
        {(description) => (
          <>
            <p>
              It describes {description.heading}, from {formatCount(description.runs, "run")}.{" "}
              {library ? (
                <a href="#/beam/fit">Fit scans with it.</a>
              ) : (
                "For another machine, energy or code, make your own in three steps."
              )}
            </p>
            <Notices messages={description.warnings} />
            <Disclosure title="Parameters and curves">
              <AccuracyTable description={description} />
              <LibraryContents description={description} />
            </Disclosure>
          </>
        )}
      </OperationResult>
    </Panel>
  );
}
