// Runs before the app. If the app's own script or styles fail, says why in the page's notice.

function reportLoadError(cause: string, remedy: string): void {
  const showNotice = () => {
    document.body.prepend(notice);
    notice.setAttribute("role", "alert");
  };
  const notice = document.getElementById("not-started") ?? document.createElement("div");
  notice.id = "not-started";
  notice.replaceChildren(
    createTextElement("h1", "DoseDesk did not load properly"),
    createTextElement("p", cause),
    createTextElement("p", remedy),
  );
  if (document.body) showNotice();
  else addEventListener("DOMContentLoaded", showNotice);
}

function createTextElement(tag: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent });
}

function onError(event: Event): void {
  const { target } = event;
  const source = target instanceof Element ? target : null;
  const url = source?.getAttribute("src") ?? source?.getAttribute("href");
  if (url?.startsWith("assets/")) {
    reportLoadError(
      `The file ${url} is blocked, missing, or was sent with the wrong type.`,
      "Reload the page. If that fails, ask IT to let this site's files through the web filter, " +
        "and to serve .js as text/javascript and .css as text/css.",
    );
  } else if (event instanceof ErrorEvent && document.getElementById("not-started")) {
    reportLoadError(
      `The app's script is damaged, or this browser is too old for it (${event.message}).`,
      "Reload the page, or download it again. If that fails, ask IT for Edge or Chrome 112, " +
        "or Firefox 121, or newer, and whether a web filter changes scripts.",
    );
  }
}

// Failures to load do not bubble, so they are caught on their way down.
addEventListener("error", onError, { capture: true });
