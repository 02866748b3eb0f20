import { useContext, useState } from "preact/hooks";
import { GlossaryTerm } from "../../components/HelpLink";
import { Panel } from "../../components/layout/Panel";
import { Notice } from "../../components/Notice";
import { InReport } from "../../components/Report";
import { Table } from "../../components/Table";
import { formatFixed } from "../../formatting/numbers";
import type { Acceptance, AcceptanceCell, AcceptanceRow } from "../../generated/api";
import { groupBy } from "../groupBy";
import type { PairListProps } from "./curvePair";
import { FoldedSection } from "./FoldedSection";
import { PairPlot } from "./PairPlot";
import { downloadRegions, RegionTables } from "./RegionTables";

/** A sheet has room for this many depths. More continue in a further table. */
const MAX_PRINTED_COLUMNS = 7;

interface Props extends PairListProps {
  /** Its `curves` are in the order of `pairs`. */
  acceptance: Acceptance;
}

/** Pass or fail by field and depth. Selecting a cell shows its curves' regions. */
export function AcceptanceMatrix({ acceptance, pairs, calculatedLabel }: Props) {
  const inReport = useContext(InReport);
  const [selectedKey, setSelectedKey] = useState("");
  const { rows, columns, curves } = acceptance;
  const cells = new Map<string, AcceptanceCell | null>(
    rows.flatMap((row) =>
      row.cells.map((cell, i) => [`${row.label}, ${columns[i]}`, cell] as const),
    ),
  );
  const selectedIndices = cells.get(selectedKey)?.curves ?? [];
  const columnGroups = groupBy([...columns.keys()], (index) =>
    inReport ? Math.floor(index / MAX_PRINTED_COLUMNS) : 0,
  );
  const createDepthColumn = (index: number) => ({
    title: columns[index] ?? "",
    show: (row: AcceptanceRow) => {
      const [cell, key] = [row.cells[index], `${row.label}, ${columns[index]}`];
      const isSelected = key === selectedKey;
      const toggleCell = () => setSelectedKey(isSelected ? "" : key);
      return (
        cell && <MatrixCell name={key} cell={cell} isSelected={isSelected} onClick={toggleCell} />
      );
    },
  });
  const renderRegions = (indices: number[]) => (
    <RegionTables acceptance={acceptance} pairs={pairs} indices={indices} />
  );
  return (
    <Panel title={<GlossaryTerm label="Acceptance" />}>
      <Notice kind={acceptance.passed ? "good" : "warning"}>
        {acceptance.beams.join("; ")}: {acceptance.summary}
      </Notice>
      {[...columnGroups].map(([group, indices]) => (
        <div key={group} class="matrix">
          <Table
            title={group === 0 ? "Acceptance matrix" : `Acceptance matrix, part ${group + 1}`}
            rows={rows.filter((row) => indices.some((index) => row.cells[index]))}
            csv={() => downloadRegions(acceptance, pairs)}
            columns={[
              { title: "Field", show: (row) => <span class="field-label">{row.label}</span> },
              ...indices.map(createDepthColumn),
            ]}
          />
        </div>
      ))}
      <p class="hint">
        Each cell has its lowest gamma pass rate, and the tests that fail.
        {!inReport && " Select one for its regions."}
      </p>
      {selectedIndices.length > 0 && (
        <section class="stack" aria-label="Selected cell">
          {renderRegions(selectedIndices)}
          <div class="curves">
            {selectedIndices.map(
              (index) =>
                pairs[index] && (
                  <PairPlot key={index} pair={pairs[index]} calculatedLabel={calculatedLabel} />
                ),
            )}
          </div>
        </section>
      )}
      <p class="hint">{acceptance.criteria.join(" ")}</p>
      <FoldedSection title="All curves, by region">
        {renderRegions([...curves.keys()])}
      </FoldedSection>
    </Panel>
  );
}

function MatrixCell(props: {
  name: string;
  cell: AcceptanceCell;
  isSelected: boolean;
  onClick(): void;
}) {
  const { failures, gamma_pass_percent } = props.cell;
  const content = (
    <>
      <b>{failures.length > 0 ? "✕ Fail" : "✓ Pass"}</b> {formatFixed(gamma_pass_percent, 1)}%
      {failures.length > 0 && <small>{failures.join(", ")}</small>}
    </>
  );
  const className = failures.length > 0 ? "matrix-cell failed" : "matrix-cell passed";
  if (useContext(InReport)) return <span class={className}>{content}</span>;
  return (
    <button
      type="button"
      title={props.name}
      class={className}
      aria-pressed={props.isSelected}
      onClick={props.onClick}
    >
      {content}
    </button>
  );
}
