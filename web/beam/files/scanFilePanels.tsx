import { useState } from "preact/hooks";
import { Notice } from "../../components/Notice";
import { call } from "../../runtime/pythonClient";
import { stored } from "../../work/store";
import { activeLibrary } from "../library/activeLibrary";
import { FilesPanel } from "./FilesPanel";
import { measured, simulated } from "./scanFileStore";
import type { ReadState } from "./useScanFiles";

const FORMATS =
  "PTW .mcc, IBA ASCII, text and tables, Varian W2CAD and workbooks, Sun Nuclear, Pinnacle, " +
  "RayStation, PRIMO curves, and plain columns in CSV or a workbook. Every tab uses these scans.";

const example = stored("beam.example", { name: "", note: "", simulation_name: "" });

const hasExample = () => measured.entries.some(({ name }) => name === example.value.name);

interface ExampleProps {
  /** Whether the example includes its simulation, unless the user has added one. */
  hasSimulation?: boolean;
}

export function MeasuredFilesPanel({
  reading,
  hasSimulation,
}: ExampleProps & { reading: ReadState }) {
  return (
    <FilesPanel
      title="1. Measured scans"
      subject="measured scans"
      formats={FORMATS}
      store={measured}
      reading={reading}
      footer={hasExample() && <Notice kind="info">{example.value.note}</Notice>}
    >
      {measured.entries.length === 0 && <ExampleButton hasSimulation={hasSimulation} />}
    </FilesPanel>
  );
}

export function SimulatedFilesPanel({ reading }: { reading: ReadState }) {
  const hasExampleSimulation = simulated.entries.some(
    ({ name }) => name === example.value.simulation_name,
  );
  return (
    <FilesPanel
      title="2. Simulations"
      subject="simulations"
      formats="3-D dose from PRIMO, DOSXYZnrc, TOPAS, GATE, MCNP or DICOM RT Dose, or curves in any scan format. Any machine, energy or SSD will do."
      store={simulated}
      reading={reading}
      footer={
        hasExampleSimulation && (
          <Notice kind="info">
            The example's simulation is synthetic: the model's curves, without measurement errors.
          </Notice>
        )
      }
    >
      {hasExample() && simulated.entries.length === 0 && <ExampleButton hasSimulation />}
    </FilesPanel>
  );
}

export function ExampleButton({ hasSimulation }: ExampleProps) {
  const [error, setError] = useState<Error | null>(null);
  const loadExample = async () => {
    const result = await call("beam.example", { library: activeLibrary.value.library });
    example.set({
      name: result.files[0]?.name,
      note: result.note,
      simulation_name: result.simulation.name,
    });
    if (hasSimulation && simulated.entries.length === 0)
      await simulated.addFiles([result.simulation]);
    if (!hasExample()) await measured.addFiles(result.files);
  };
  return (
    <>
      <button type="button" onClick={() => loadExample().catch(setError)}>
        Load the example
      </button>
      {error && <Notice kind="error">{error.message}</Notice>}
    </>
  );
}
