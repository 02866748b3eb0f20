/** The cases that the user has added from the other tabs, overlaid. */

import { TextField } from "../../components/fields/TextField";
import { Panel } from "../../components/layout/Panel";
import { Notice, Notices } from "../../components/Notice";
import { Report } from "../../components/Report";
import { applyUndoable } from "../../work/undo";
import { useAmountAxis } from "../case/amountAxis";
import { ALPHA_PHYSICS, formatCaption } from "../case/caseSummary";
import { completeScenario, getScenario, setScenario } from "../scenario/scenario";
import { EXPERIMENT_PHYSICS } from "../scenario/scenarioSummary";
import { ComparisonResults } from "./ComparisonResults";
import { useOutcomes } from "./comparedResults";
import { buildEntryRequest, comparison, type Entry, listEntryProperties } from "./comparisonStore";

function replaceEntry(index: number, ...replacement: Entry[]): void {
  comparison.set({ entries: comparison.value.entries.toSpliced(index, 1, ...replacement) });
}

function openEntry(entry: Entry): void {
  const { inputs, ball, scenario } = entry;
  const parts = { ...getScenario(), inputs, ...(ball && { spheroid: ball }), ...scenario };
  applyUndoable(`Opened the inputs of ${entry.name}.`, () => setScenario(completeScenario(parts)));
  location.hash = `#/alpha/${buildEntryRequest(entry).view}`;
}

export function CompareView() {
  const { entries } = comparison.value;
  const outcomes = useOutcomes(entries);
  const cases = entries.map((entry, look) => {
    const outcome = outcomes[look];
    const [result, error] = outcome instanceof Error ? [null, outcome] : [outcome, null];
    const properties = listEntryProperties(entry, result?.metrics.alpha_dose_gy !== 0);
    return { entry, look, result, error, properties };
  });
  const rows = cases.flatMap(({ entry, look, result, properties }) =>
    result ? [{ ...result, name: entry.name, look, properties }] : [],
  );
  const curves = rows.map((row) => row.curve);
  const [amount, amountField] = useAmountAxis("comparison", curves, "Hold equal");

  if (entries.length === 0) {
    return (
      <Panel title="Compare cases">
        <ol class="steps">
          <li>
            Set up a case under <a href="#/alpha/experiment">Experiment</a>, for any nuclide and
            geometry. <a href="#/alpha/cell">Cell</a> and <a href="#/alpha/spheroid">Spheroid</a>{" "}
            count alphas only.
          </li>
          <li>Press Add to comparison.</li>
          <li>
            Change the nuclide, or anything else, and add that too. The cases are overlaid here.
          </li>
        </ol>
      </Panel>
    );
  }
  const results = <ComparisonResults rows={rows} amount={amount} />;
  const report = (
    <Report title="Comparison of cases" disabled={rows.length < entries.length}>
      {results}
      <h2>Method</h2>
      {entries.some((entry) => entry.scenario) && <p>{EXPERIMENT_PHYSICS}</p>}
      {entries.some((entry) => !entry.scenario) && <p>Cases with alphas only. {ALPHA_PHYSICS}</p>}
    </Report>
  );
  return (
    <>
      <Panel
        title="Compare cases"
        actions={
          <>
            {amountField}
            {report}
          </>
        }
      >
        <div class="stack" aria-busy={outcomes.includes(null)}>
          {outcomes.includes(null) && (
            <p class="empty">
              Computing case {outcomes.indexOf(null) + 1} of {entries.length}…
            </p>
          )}
          <Notices
            messages={cases.flatMap(({ entry, error }) =>
              error ? `${entry.name} is left out; its error is under Cases.` : [],
            )}
          />
          {rows.length > 0 && results}
        </div>
      </Panel>
      <Panel title="Cases">
        {cases.map(({ entry, error, properties }, index) => (
          <div key={index} class="compared">
            <TextField
              isLabelHidden
              label={`Name of case ${index + 1}`}
              value={entry.name}
              onChange={(name) => replaceEntry(index, { ...entry, name })}
            />
            <div class="row">
              <button
                type="button"
                aria-label={`Open ${entry.name}`}
                onClick={() => openEntry(entry)}
              >
                Open
              </button>
              <button
                type="button"
                aria-label={`Remove ${entry.name}`}
                onClick={() => applyUndoable(`Removed ${entry.name}.`, () => replaceEntry(index))}
              >
                Remove
              </button>
            </div>
            {error && <p class="hint">{formatCaption(properties)}</p>}
            {error && <Notice kind="error">{error.message}</Notice>}
          </div>
        ))}
      </Panel>
    </>
  );
}
