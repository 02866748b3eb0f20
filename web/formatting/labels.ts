export function formatTitleWithUnit({ label, unit }: { label: string; unit: string }): string {
  return unit ? `${label} (${unit})` : label;
}
