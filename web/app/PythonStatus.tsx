import { Notice } from "../components/Notice";
import { applyUpdate } from "../runtime/offlineCache";
import { restartPython, status } from "../runtime/pythonClient";

export function PythonStatus() {
  const python = status.value;
  const settled = python.state === "ready" ? "Python ready" : "Python stopped";
  return (
    <span class={`python ${python.state}`} role="status">
      {python.state === "loading" ? `${python.stage}…` : settled}
    </span>
  );
}

export function PythonNotices() {
  const python = status.value;
  return (
    <>
      {python.state === "failed" && (
        <Notice kind="error" action={["Restart Python", restartPython]}>
          <strong>{python.cause}</strong> {python.remedy}
        </Notice>
      )}
      {applyUpdate.value && (
        <Notice kind="info" action={["Update now", applyUpdate.value]}>
          A new version of DoseDesk is ready. Updating reloads the page and keeps your work.
        </Notice>
      )}
    </>
  );
}
