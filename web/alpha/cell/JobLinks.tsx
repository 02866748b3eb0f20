const JOBS = {
  "alpha/experiment": "Get the dose from uptake data",
  "alpha/assay": "Fit z0 and RBE to colony counts",
  "alpha/compare": "Compare nuclides",
  "beam/analyse": "Check commissioning scans",
  "beam/fit": "Fit a linac's beam",
};

/** Leads from the first screen to each of the main jobs. */
export function JobLinks() {
  return (
    <nav class="jobs" aria-label="Jobs">
      <span>One cell, alphas only. Or:</span>
      {Object.entries(JOBS).map(([path, label]) => (
        <a key={path} href={`#/${path}`}>
          {label}
        </a>
      ))}
    </nav>
  );
}
