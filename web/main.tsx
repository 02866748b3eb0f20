import "./runtime/pythonClient";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/controls.css";
import "./styles/results.css";
import "./styles/report.css";
import "./styles/alpha.css";
import "./styles/tables.css";
import "./styles/beam/index.css";
import "./styles/manual.css";
import { render } from "preact";
import { watchCaseLinks } from "./alpha/case/caseLink";
import { App } from "./app/App";
import { restoreWork } from "./work/store";

// A file dropped beside its target would otherwise replace the app.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}

void restoreWork().then(() => {
  watchCaseLinks();
  const root = document.getElementById("app") as HTMLElement;
  root.replaceChildren();
  render(<App />, root);
});
