// Keys, and following changes. Every page works without this.

const REFRESH_MS = 1500;

// The cookie now holds the token, so it need not end up in a bookmark.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input[type=search], select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const items = [...document.querySelectorAll(".item")];
  const at = items.indexOf(document.activeElement);
  const sections = document.querySelectorAll("header nav a");
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search) search.select();
  else if (event.key === "/") sections[0].click();
  else if (event.key === "j") items[at + 1]?.focus();
  else if (event.key === "k") items[Math.max(at - 1, 0)]?.focus();
  else if (/^[1-4]$/.test(event.key)) sections[event.key - 1].click();
  else return;
  event.preventDefault();
});

addEventListener("change", (event) => {
  if (event.target.matches("select, input[type=checkbox]")) event.target.form.submit();
});

/** Swaps in the page's live part if it has changed, keeping the reader's place. */
async function refresh() {
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [shown, fresh] = [document, page].map((root) => root.getElementById("live"));
  if (!fresh) throw new Error(response.statusText);
  if (fresh.isEqualNode(shown) || !getSelection().isCollapsed) return;

  const scrollers = (root) => [...root.querySelectorAll(".columns, .graph")];
  const offsets = scrollers(shown).map((scroller) => scroller.scrollLeft);
  const focused = shown.contains(document.activeElement) && document.activeElement.getAttribute("href");
  shown.replaceWith(fresh);
  scrollers(fresh).forEach((scroller, index) => (scroller.scrollLeft = offsets[index] ?? 0));
  const links = [...fresh.querySelectorAll("a")];
  links.find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

async function follow() {
  if (!document.hidden) {
    const problem = await refresh().then(() => "", () => "Not up to date: is dev-board serve running?");
    document.getElementById("offline").textContent = problem;
  }
  setTimeout(follow, REFRESH_MS);
}

if (document.getElementById("live")) setTimeout(follow, REFRESH_MS);
