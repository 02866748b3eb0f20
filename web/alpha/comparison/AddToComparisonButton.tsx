import { isEqual } from "../../work/merge";
import type { LinkedView } from "../case/caseLink";
import { getScenario } from "../scenario/scenario";
import { buildEntryRequest, comparison, createEntry } from "./comparisonStore";

export function AddToComparisonButton({ view, disabled }: { view: LinkedView; disabled: boolean }) {
  const { entries } = comparison.value;
  const entry = createEntry(view, getScenario());
  const request = buildEntryRequest(entry);
  const isAdded = entries.some((other) => isEqual(buildEntryRequest(other), request));
  const openComparison = () => location.assign("#/alpha/compare");
  const addEntry = () => {
    let name = entry.name;
    for (let number = 2; entries.some((other) => other.name === name); number++) {
      name = `${entry.name} (${number})`;
    }
    comparison.set({ entries: [...entries, { ...entry, name }] });
  };
  // One element in both states keeps the keyboard's focus.
  return (
    <button
      type="button"
      disabled={disabled && !isAdded}
      onClick={isAdded ? openComparison : addEntry}
    >
      {isAdded ? `Added: compare all ${entries.length}` : "Add to comparison"}
    </button>
  );
}
