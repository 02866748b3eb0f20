/** The worked examples, which Python makes. */

import { useState } from "preact/hooks";
import { Notice } from "../../components/Notice";
import { CELL_EXAMPLE_LABELS, type CellExample, FIELDS } from "../../generated/api";
import { call } from "../../runtime/pythonClient";
import { isEqual } from "../../work/merge";
import { applyUndoable } from "../../work/undo";
import { assayInputs, fitInputs } from "../assay/assayInputs";
import { completeScenario, getScenario, type Scenario, setScenario } from "../scenario/scenario";
import { uncertaintyInputs } from "./uncertaintyInputs";

type ExampleName = keyof typeof CELL_EXAMPLE_LABELS;

/** The scenario's members have the names of the request's fields, except for its selectors. */
function convertExample({ values, files }: CellExample): Scenario {
  const selectValues = (part: object) =>
    Object.fromEntries(Object.entries(values).filter(([member]) => member in part));
  const { inputs, spheroid, experiment, positions } = completeScenario({});
  const timeCourse = files.time_course && new TextDecoder().decode(files.time_course.content);
  const target = Object.keys(values).find((member) => member.startsWith("target_"));
  return completeScenario({
    inputs: { ...selectValues(inputs), emitter: "nuclide", amount: "activity" },
    spheroid: selectValues(spheroid),
    experiment: {
      ...selectValues(experiment),
      kinetics: timeCourse ? "table" : "case",
      radial_uptake: values.uptake_length_um ? "exponential" : "step",
      replating: values.replate_h ? "yes" : "no",
      target: (target ?? "none") as Scenario["experiment"]["target"],
    },
    timeCourse: { text: timeCourse ?? "" },
    positions: { ...selectValues(positions), file: files.positions ?? null },
  });
}

/** Returns the example's description, and the scenario that it describes. */
async function openExample(name: ExampleName) {
  const example = await call("cell.build_example", { name });
  const scenario = convertExample(example);
  applyUndoable(`Opened the example “${CELL_EXAMPLE_LABELS[name]}”.`, () => {
    setScenario(scenario);
    uncertaintyInputs.set(uncertaintyInputs.initial);
    if (!example.files.assay) return;
    assayInputs.set({
      ...assayInputs.initial,
      text: new TextDecoder().decode(example.files.assay.content),
    });
    fitInputs.set(fitInputs.initial);
  });
  return { description: example.description, scenario };
}

export function ExampleButtons() {
  const [outcome, setOutcome] = useState<Awaited<ReturnType<typeof openExample>> | Error>();
  return (
    <>
      <div class="row">
        <span class="hint">Worked examples</span>
        {FIELDS.CellExampleRequest.name.choices.map((name) => (
          <button
            key={name}
            type="button"
            onClick={() => openExample(name).then(setOutcome, setOutcome)}
          >
            {CELL_EXAMPLE_LABELS[name]}
          </button>
        ))}
      </div>
      {outcome instanceof Error ? (
        <Notice kind="error">{outcome.message}</Notice>
      ) : (
        isEqual(outcome?.scenario, getScenario()) && <p class="hint">{outcome?.description}</p>
      )}
    </>
  );
}
