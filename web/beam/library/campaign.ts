import { signal } from "@preact/signals";
import type { RunPlan, File as UserFile, WriteCampaignRequest } from "../../generated/api";
import { isEqual } from "../../work/merge";
import { stored } from "../../work/store";
import { applyReplacement } from "../../work/undo";
import { runTable } from "./runFiles";

export const campaign = stored("beam.campaign", {
  plan: null as UserFile | null,
  code: "beamnrc" as WriteCampaignRequest["code"],
  templates: [] as UserFile[],
  field_mm: "",
  ssd_mm: "",
  jobs_per_run: "",
  seed: "",
  command: "",
  output: "",
  /** The shared files of the campaign to extend; empty for a new one. */
  existing: [] as UserFile[],
  /** The shared files of the campaign that was last downloaded. */
  downloaded: [] as UserFile[],
});

/** Set with a new plan, until the campaign's panel has taken the focus. */
export const isCampaignFocusPending = signal(false);

/** Makes `plan` the campaign's. An extension continues the one that the runs were built from. */
export function setCampaignPlan(plan: RunPlan, isExtension: boolean): void {
  const name = isExtension ? "next-runs.csv" : "plan.csv";
  const file = { name, content: new TextEncoder().encode(plan.csv) };
  const { plan: previous, downloaded } = campaign.value;
  const manifest = runTable.value.campaign?.content;
  const isContinued = isExtension && downloaded.some(({ content }) => isEqual(content, manifest));
  applyReplacement(previous && `Replaced the campaign's plan ${previous.name}.`, () =>
    campaign.set({ plan: file, existing: isContinued ? downloaded : [] }),
  );
  isCampaignFocusPending.value = true;
}
