import { useContext } from "preact/hooks";
import { FigureCaption } from "../../components/plot/Plot";
import { type Column, Table } from "../../components/Table";
import { downloadCsv } from "../../formatting/download";
import { formatCount, formatExact } from "../../formatting/numbers";
import { type FacetName, groupRows } from "./scanFilters";
import { formatBeam, formatBeamQuality } from "./scanLabels";
import type { ScanRow } from "./scanRows";
import { setScansSelected } from "./scanSelection";

interface GroupHeading {
  title: string;
  members: ScanRow[];
}

type Item = ScanRow | GroupHeading;

interface Props {
  rows: ScanRow[];
  grouping: FacetName | "";
  activeRow: ScanRow | undefined;
  hasFileColumn: boolean;
  /** False while the statuses belong to earlier inputs. */
  isCurrent: boolean;
  onActivate(row: ScanRow): void;
}

const ROW_STEPS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

/** The list of scans. Tab stops only at the active one, and the arrow keys move to the others. */
export function ScanTable(props: Props) {
  const { rows, grouping, activeRow, hasFileColumn, isCurrent, onActivate } = props;
  const caption = useContext(FigureCaption);
  const items: Item[] = grouping
    ? [...groupRows(rows, grouping)].flatMap(([title, members]) => [{ title, members }, ...members])
    : rows;
  const getFocusProps = (item: Item) => ({
    tabIndex: item === activeRow ? 0 : -1,
    onFocus: () => "scan" in item && onActivate(item),
  });
  const renderCheckbox = (item: Item) => {
    const [label, members] =
      "scan" in item
        ? [`Use ${item.label}, scan ${item.scan.index + 1} of ${item.scan.file}`, [item]]
        : [`Use all of ${item.title}`, item.members];
    const scans = members.map(({ scan }) => scan);
    return (
      <label class="check">
        <input
          type="checkbox"
          aria-label={label}
          checked={members.every(({ isSelected }) => isSelected)}
          onChange={(event) => setScansSelected(scans, event.currentTarget.checked)}
          {...getFocusProps(item)}
        />
      </label>
    );
  };
  const renderLabel = (item: Item) =>
    "scan" in item ? (
      <button
        type="button"
        class="scan-label"
        aria-pressed={item === activeRow}
        onClick={() => onActivate(item)}
        {...getFocusProps(item)}
      >
        {item.label}
      </button>
    ) : (
      <strong class="group-heading">
        {item.title} <span class="hint">{formatCount(item.members.length, "scan")}</span>
      </strong>
    );
  const createTextColumn = (title: string, getText: (row: ScanRow) => string): Column<Item> => ({
    title,
    show: (item) =>
      "scan" in item && (
        <span class="clipped" title={getText(item)}>
          <bdi>{getText(item)}</bdi>
        </span>
      ),
  });
  const renderStatus = (item: Item) =>
    "scan" in item && (
      <span class={isCurrent ? "clipped hint" : "clipped hint outdated"} title={item.status}>
        <span class={item.isUsed ? "passed" : "unused"}>{item.usage}</span>
        {item.status.slice(item.usage.length)}
      </span>
    );
  const downloadRows = () =>
    downloadCsv(
      "Scans",
      ["Scan", "File", "Number", "Beam", "Status"],
      rows.map(({ label, scan, summary, status }) => [
        ...[label, scan.file, scan.index + 1],
        ...[formatBeam(scan, summary), status],
      ]),
      caption,
    );
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only relays its inputs' keys
    <div class="scan-table" onKeyDown={moveFocusByRow}>
      <Table<Item>
        title="Scans"
        rows={items}
        csv={downloadRows}
        columns={[
          { title: "Use", show: renderCheckbox },
          { title: "Scan", show: renderLabel },
          hasFileColumn && createTextColumn("File", ({ scan }) => scan.file),
          createTextColumn("Beam", ({ summary }) => formatBeamQuality(summary)),
          {
            title: "SSD (mm)",
            numeric: true,
            show: (item) => "scan" in item && item.scan.ssd_mm && formatExact(item.scan.ssd_mm),
          },
          { title: "Status", show: renderStatus },
        ]}
      />
    </div>
  );
}

function moveFocusByRow(event: KeyboardEvent): void {
  const step = ROW_STEPS[event.key];
  if (!step) return;
  const target = event.target as HTMLElement;
  const selector = target.matches(".scan-label") ? ".scan-label" : "input";
  const controls = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>(selector)];
  controls[controls.indexOf(target) + step]?.focus();
  event.preventDefault();
}
