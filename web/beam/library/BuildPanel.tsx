import { useEffect } from "preact/hooks";
import { DropZone, FileButton } from "../../components/FileInput";
import { FieldErrorProvider } from "../../components/fields/fieldErrors";
import { NumberField } from "../../components/fields/NumberField";
import { SelectField } from "../../components/fields/SelectField";
import { TextField } from "../../components/fields/TextField";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { OperationResult } from "../../components/OperationResult";
import { formatCount } from "../../formatting/numbers";
import { FIELDS, type LibraryMetadata, type Parameter } from "../../generated/api";
import { useManualOperation } from "../../hooks/useOperation";
import { stored } from "../../work/store";
import { useFileLoader } from "../files/useFileLoader";
import { activateLibrary } from "./ActiveLibraryPanel";
import { BuildResult } from "./BuildResult";
import { plan } from "./PlanPanel";
import { describeFileProblem, ResultFiles, truncateList } from "./ResultFiles";
import { addRunFiles, clearRuns, runResults, runTable, useRunFiles } from "./runFiles";

const libraryMetadata = stored("beam.about", {
  code: "",
  machine: "",
  radiation: FIELDS.LibraryMetadata.radiation.default as LibraryMetadata["radiation"],
  energy_mv: "",
  filter: "" as "" | NonNullable<LibraryMetadata["filter"]>,
  notes: "",
});

/** Adds the unit and the definition that were typed in the plan. A campaign's definition wins. */
function addPlannedMetadata(parameter: Parameter, hasCampaign: boolean): Parameter {
  const getKey = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const planned = plan.value.parameters.find(({ name }) => getKey(name) === getKey(parameter.name));
  return {
    ...parameter,
    unit: parameter.unit || (planned?.unit ?? ""),
    definition: (!hasCampaign && planned?.definition) || parameter.definition,
  };
}

export function BuildPanel() {
  const { table, listed, reading, runs } = useRunFiles();
  const { error, withFiles, withContents } = useFileLoader();
  const files = runs.flatMap((run) => run.files);
  const finishedRuns = runs.filter((run) =>
    run.files.every((file) => !describeFileProblem(file, reading)),
  );
  const request = listed && {
    parameters: listed.parameters.map((each) => addPlannedMetadata(each, listed.code !== "")),
    runs: finishedRuns.map(({ label, values, files }) => ({
      label,
      values,
      scans: files.flatMap(({ entry }) => entry?.scans ?? []),
    })),
    about: {
      ...libraryMetadata.value,
      code: libraryMetadata.value.code || listed.code,
      filter: libraryMetadata.value.filter || null,
    },
  };
  const isReady = reading.isSettled && finishedRuns.length > 0;
  const built = useManualOperation("beam.library.build", isReady ? request : null);
  useEffect(() => {
    if (built.result && built.current) activateLibrary(built.result.file);
  }, [built.result]);

  const { file: tableFile } = runTable.value;
  const resultCount = runResults.entries.length;
  const isPartial = finishedRuns.length > 0 && finishedRuns.length < runs.length;
  const warnings = files.flatMap(({ path, entry }) =>
    (entry?.file?.warnings ?? []).map((warning) => `${path}: ${warning}`),
  );

  return (
    <Panel
      title="3. Build the library"
      actions={
        (tableFile || resultCount > 0) && (
          <button type="button" onClick={clearRuns}>
            Remove all
          </button>
        )
      }
    >
      <p class="hint">
        When the jobs have run, drop the campaign's directory. For runs made another way, add a
        column <code>file</code> to the plan, and <code>field_mm</code> for 3-D doses. Rows with the
        same parameters are one run, and its parallel jobs are merged.
      </p>
      <div class="compact">
        <DropZone
          prompt="Drop the directory with runs.csv and the results: 3-D doses or curves"
          label="Choose the results"
          directorySubject="results"
          multiple
          onFiles={withFiles(addRunFiles)}
        >
          <FileButton
            label="Choose the run table"
            onFiles={withContents(([file]) => runTable.set({ file }))}
          />
        </DropZone>
      </div>
      {(error ?? table.error) && <Notice kind="error">{(error ?? table.error)?.message}</Notice>}
      {!tableFile && resultCount > 0 && (
        <Notice kind="info">
          {formatCount(resultCount, "file")} so far. Now choose the run table.
        </Notice>
      )}
      {tableFile && (
        <div class="row options">
          <TextField
            label="Parameter columns"
            placeholder="As planned"
            {...runTable.bind("parameters")}
          />
          {listed && (
            <span>
              <strong>{tableFile.name}</strong>: {formatCount(runs.length, "run")} of{" "}
              {listed.parameters.map(({ name }) => name).join(", ")}.
            </span>
          )}
        </div>
      )}
      {listed && (
        <>
          <Notices messages={[...listed.warnings, ...truncateList(warnings, "warnings")]} />
          <ResultFiles files={files} reading={reading} />
          <div class="row options">
            <FieldErrorProvider errors={[built.error]}>
              <LibraryMetadataFields defaultCode={listed.code} />
            </FieldErrorProvider>
            <button type="button" class="primary" disabled={!isReady} onClick={built.run}>
              {isPartial ? `Build from ${finishedRuns.length} of ${runs.length} runs` : "Build"}
            </button>
          </div>
          <OperationResult computation={built}>
            {(result) => (
              <BuildResult result={result} files={finishedRuns.flatMap((run) => run.files)} />
            )}
          </OperationResult>
        </>
      )}
    </Panel>
  );
}

function LibraryMetadataFields({ defaultCode }: { defaultCode: string }) {
  const specs = FIELDS.LibraryMetadata;
  return (
    <>
      <TextField
        label="Monte Carlo code"
        placeholder={defaultCode || "such as PRIMO"}
        {...libraryMetadata.bind("code")}
      />
      <TextField
        label="Machine"
        placeholder="such as TrueBeam"
        {...libraryMetadata.bind("machine")}
      />
      <SelectField
        label="Radiation"
        path="about.radiation"
        options={specs.radiation.choices}
        {...libraryMetadata.bind("radiation")}
      />
      <NumberField
        spec={specs.energy_mv}
        label="Nominal energy"
        {...libraryMetadata.bind("energy_mv")}
      />
      <SelectField
        label="Filter"
        options={{ "": "Not stated", FF: "Flattened", FFF: "FFF" }}
        {...libraryMetadata.bind("filter")}
      />
      <TextField label="Notes" {...libraryMetadata.bind("notes")} />
    </>
  );
}
