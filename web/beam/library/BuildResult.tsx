import { GlossaryTerm } from "../../components/HelpLink";
import { Disclosure } from "../../components/layout/Disclosure";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { FigureCaption, Plot } from "../../components/plot/Plot";
import { Report } from "../../components/Report";
import { Table } from "../../components/Table";
import { downloadFile } from "../../formatting/download";
import { formatExact } from "../../formatting/numbers";
import type { BuiltLibrary, RunCheck } from "../../generated/api";
import { isEqual } from "../../work/merge";
import { activateLibrary } from "./ActiveLibraryPanel";
import { activeLibrary } from "./activeLibrary";
import {
  AccuracyTable,
  describeLibrary,
  formatParameterTitle,
  LibraryContents,
} from "./LibraryDetails";
import { FileTable, listGridPlacements } from "./ResultFiles";
import type { ListedFile } from "./runFiles";

/** A new library, with its cross-validation. `files` are those that it was built from. */
export function BuildResult({ result, files }: { result: BuiltLibrary; files: ListedFile[] }) {
  const { file, description } = result;
  return (
    <FigureCaption.Provider value={`${result.checks_title}. ${describeLibrary(description)}`}>
      {isEqual(activeLibrary.value.library, file) ? (
        <Notice kind="good">
          Built, and now in use: {description.heading}. Save it, then{" "}
          <a href="#/beam/fit">fit your scans</a>; the fit says whether more runs would help.
        </Notice>
      ) : (
        <Notice kind="info" action={["Use this library", () => activateLibrary(file)]}>
          Built, but not in use: {description.heading}.
        </Notice>
      )}
      <div class="row">
        <button type="button" class="primary" onClick={() => downloadFile(file.name, file.content)}>
          Save {file.name}
        </button>
        <Report title={`Library: ${description.heading}`}>
          <CrossValidation result={result} />
          <RunTable result={result} />
          <LibraryContents description={description} />
          <Panel title="Result files">
            <p>{listGridPlacements(files).join(" ")}</p>
            <FileTable files={files} />
          </Panel>
        </Report>
      </div>
      <CrossValidation result={result} />
      <Disclosure title="Stated and fitted values of each run">
        <RunTable result={result} />
      </Disclosure>
    </FigureCaption.Provider>
  );
}

function CrossValidation({ result }: { result: BuiltLibrary }) {
  const { description, checks, checks_title, warnings } = result;
  const createSeries = (name: string, runs: RunCheck[], index: number, look: number) =>
    runs.length > 0 && {
      name,
      x: runs.map((check) => check.stated[index] ?? null),
      y: runs.map((check) => check.found[index] ?? null),
      style: "points" as const,
      look,
    };
  const consistent = checks.filter((check) => !check.suspect);
  const suspects = checks.filter((check) => check.suspect);
  return (
    <>
      <Notices messages={warnings} />
      {result.beam_quality && <p>{result.beam_quality}</p>}
      <AccuracyTable description={description} />
      <h3>
        <GlossaryTerm label={checks_title} />
      </h3>
      <div class="curves small">
        {description.parameters.map((parameter, index) => {
          const range = [parameter.low, parameter.high];
          return (
            <Plot
              key={parameter.name}
              title={formatParameterTitle(parameter)}
              height={220}
              x={{ label: "Stated" }}
              y={{ label: "Fitted" }}
              series={[
                { name: "", x: range, y: range, style: "guide" },
                createSeries("Runs", consistent, index, 0),
                createSeries("Looks mislabelled", suspects, index, 1),
              ]}
            />
          );
        })}
      </div>
    </>
  );
}

function RunTable({ result: { checks, checks_title, description } }: { result: BuiltLibrary }) {
  return (
    <div class="metrics run-checks">
      <Table<RunCheck>
        title={checks_title}
        rows={checks}
        columns={[
          { title: "Run", value: (check) => check.label },
          ...description.parameters.flatMap(({ name }, index) => [
            {
              title: name,
              value: (check: RunCheck) => check.stated[index] ?? null,
              show: (check: RunCheck) => formatExact(check.stated[index]),
            },
            { title: `Fitted ${name}`, value: (check: RunCheck) => check.found[index] ?? null },
          ]),
          { title: "Remark", value: (check) => (check.suspect ? "Looks mislabelled" : "") },
        ]}
      />
    </div>
  );
}
