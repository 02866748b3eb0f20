import type { FitRequest, Input } from "../../generated/api";
import { acceptanceCriteria } from "../curves/AcceptanceFields";
import { gammaCriteria } from "../curves/GammaFields";
import { useMeasuredScans } from "../files/useMeasuredScans";
import { activeLibrary } from "../library/activeLibrary";
import { listScanDetectors } from "../scans/detectorChoice";
import { getScanChoice, getScanSettings } from "../scans/scanSelection";
import { fitOptions } from "./fitOptions";

export type FitInputs = ReturnType<typeof useFitRequest>;

/** Returns the scans and the library, and the request to fit them once the files are read. */
export function useFitRequest() {
  const { library, model } = activeLibrary.value;
  const reading = useMeasuredScans();
  const { scans, openedLibrary } = reading;
  const description = openedLibrary.current ? openedLibrary.result : null;

  const { method, exact_setup, core_only, hold_library } = fitOptions.value;
  const libraryKey = library ? (description?.sha256 ?? library.name) : "";
  const hold = [libraryKey, library?.name].includes(hold_library) ? fitOptions.value.hold : {};
  const holdable = (description?.parameters ?? []).filter(
    (_, index) => !description?.skills[index]?.determinable,
  );
  const heldEntries = Object.entries(hold).filter(
    ([name, text]) => text.trim() && holdable.some((parameter) => parameter.name === name),
  );
  const setHeldValue = (name: string, text: string) =>
    fitOptions.set({ hold: { ...hold, [name]: text }, hold_library: libraryKey });

  const detectors = listScanDetectors(scans);
  const request: Input<FitRequest> = {
    scans,
    choices: scans.map((scan, index) => ({
      ...getScanChoice(scan, index),
      weight: getScanSettings(scan).weight?.trim() || undefined,
      detector: detectors[index],
    })),
    method,
    exact_setup,
    core_only,
    hold: Object.fromEntries(heldEntries),
    gamma: gammaCriteria.value,
    acceptance: acceptanceCriteria.value,
    library,
    model,
  };
  const isReady = reading.isSettled && scans.length > 0 && (description || openedLibrary.error);
  return { reading, description, holdable, hold, setHeldValue, request: isReady ? request : null };
}
