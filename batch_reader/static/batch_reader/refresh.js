// Keeps a page current while its batch runs or its reports are read. Whatever the reader is using
// stays as it is.
const RUNNING_MS = 60_000;
const READING_MS = 500;

const parts = () => [...document.querySelectorAll("[data-refreshes]")];

function isInUse(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && selection.containsNode(part, true);
  // A click leaves the focus behind too, but only a keyboard's reader would lose their place.
  return isSelected || part.querySelector(":focus-visible") !== null;
}

function update(part, fresh) {
  const opened = [...part.querySelectorAll("details[id][open]")].map((each) => each.id);
  part.replaceChildren(...fresh.childNodes);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
}

async function refresh() {
  if (!parts().length) return location.reload();
  const response = await fetch(location.href, { headers: { Accept: "text/html", Prefer: "wait=10" } });
  if (!response.ok || response.redirected) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // All parts or none, so that the time on the page is true of all its counts.
  if (parts().some(isInUse)) return;
  const inView = parts().find((part) => part.getBoundingClientRect().bottom > 0);
  const top = inView?.getBoundingClientRect().top;
  for (const part of parts()) update(part, page.getElementById(part.id));
  if (inView && scrollY > 0) scrollBy(0, inView.getBoundingClientRect().top - top);
}

async function keepCurrent() {
  const isReading = () => document.getElementById("go-on");
  while (isReading() || document.getElementById("as-of")) {
    await new Promise((resolve) => setTimeout(resolve, isReading() ? READING_MS : RUNNING_MS));
    // After a failure the page keeps its older counts, and says how old they are.
    if (!document.hidden) await refresh().catch(() => {});
  }
}

keepCurrent();
