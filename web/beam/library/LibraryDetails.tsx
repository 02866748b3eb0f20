import { PropertyList } from "../../components/layout/PropertyList";
import { FigureCaption } from "../../components/plot/Plot";
import { Table } from "../../components/Table";
import { formatTitleWithUnit } from "../../formatting/labels";
import { formatExact, formatSignificant } from "../../formatting/numbers";
import type { LibraryDescription, Parameter } from "../../generated/api";

export function formatParameterTitle({ name, label, unit }: Parameter): string {
  return formatTitleWithUnit({ label: label || name, unit });
}

export function describeLibrary({ heading, runs, sha256 }: LibraryDescription): string {
  return `Library for ${heading}, from ${runs} runs (SHA-256 ${sha256}).`;
}

export function AccuracyTable({ description }: { description: LibraryDescription }) {
  const { parameters, skills } = description;
  return (
    <FigureCaption.Provider value={describeLibrary(description)}>
      <div class="library-accuracy stacked">
        <Table
          title="Library parameters"
          rows={parameters.map((parameter, index) => ({ ...parameter, ...skills[index] }))}
          columns={[
            { title: "Parameter", value: (row) => formatParameterTitle(row) },
            {
              title: "Range",
              value: (row) => `${formatExact(row.low)} to ${formatExact(row.high)}`,
            },
            {
              title: "Cross-validated RMS error",
              hasHelp: true,
              value: (row) => row.rms_error ?? null,
              show: (row) => formatSignificant(row.rms_error, 2),
            },
            {
              title: "Determined",
              hasHelp: true,
              value: (row) => (row.determinable ? "Yes" : "No"),
            },
            { title: "Definition", value: (row) => row.definition },
          ]}
        />
      </div>
    </FigureCaption.Provider>
  );
}

export function LibraryContents({ description }: { description: LibraryDescription }) {
  const { curves, terms, about, sha256 } = description;
  return (
    <PropertyList
      items={[
        ["Curves", curves.join("; ")],
        ["Terms of the model", terms.join("; ")],
        about.notes !== "" && ["Notes", about.notes],
        ["SHA-256", <code key="checksum">{sha256}</code>],
      ]}
    />
  );
}
