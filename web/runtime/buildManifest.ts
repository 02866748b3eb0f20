/** What this build holds. tools/site.py writes it into the page. */
interface BuildManifest {
  /** Gzipped assets. In the single file they have no `url`, and lie in the page as base64. */
  assets: Record<string, { url: string | null; size: number }>;
  /** The assets that are Python packages, each unpacked when it is first imported. */
  latePackages: string[];
  singleFileUrl: string | null;
  /** The calls of a first visit, which the build has computed. */
  openingResults: Array<{ name: string; request: unknown; result: never }>;
}

export const buildManifest: BuildManifest = JSON.parse(
  document.getElementById("contents")?.textContent ?? "",
);
