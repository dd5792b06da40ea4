// Fetches the page again and changes only what differs, so that focus, scroll, open details and
// typed text survive.
"use strict";
(() => {
  const EVERY_MS = 10000;
  const main = document.getElementById("main");
  const banner = document.getElementById("stale");
  let updatedAt = new Date();
  let timer;
  let busy = false;

  function patch(node, fresh) {
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
      return;
    }
    for (const name of node.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    }
    // Children pair up by id, or else by tag in order.
    const spare = [...node.childNodes];
    const children = [...fresh.childNodes].map((child) => {
      const isSame = (old) => old.nodeName === child.nodeName && old.id === child.id;
      const index = spare.findIndex(isSame);
      if (index < 0) return child;
      const [old] = spare.splice(index, 1);
      patch(old, child);
      return old;
    });
    spare.forEach((old) => old.remove());
    children.forEach((child, index) => {
      const current = node.childNodes[index] ?? null;
      if (current !== child) node.insertBefore(child, current);
    });
  }

  function showStale(cause) {
    const format = { weekday: "short", hour: "2-digit", minute: "2-digit" };
    const time = updatedAt.toLocaleString([], format);
    const warning = `Out of date: ${cause}. This is how things stood on ${time}. Still trying.`;
    const text = cause ? warning : "";
    // Screen readers announce every write.
    if (banner.textContent !== text) banner.textContent = text;
    document.body.classList.toggle("stale", Boolean(cause));
  }

  async function update() {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(EVERY_MS + 5000) });
    if (!response.ok && ![400, 404].includes(response.status)) {
      return document.getElementById("unavailable") ? "" : "the server cannot give the latest";
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const focused = document.activeElement;
    patch(main, page.getElementById("main"));
    // Moving an element takes its focus away.
    if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
    document.title = page.title;
    updatedAt = new Date();
    return "";
  }

  async function tick() {
    if (busy || document.hidden) return;
    clearTimeout(timer);
    // A tab that wakes up must not pass for current while it waits for its answer.
    const hasSlept = Date.now() - updatedAt > 6 * EVERY_MS;
    if (hasSlept && !banner.textContent) showStale("this page was asleep");
    busy = true;
    showStale(await update().catch(() => "the server does not answer"));
    busy = false;
    timer = setTimeout(tick, EVERY_MS);
  }

  timer = setTimeout(tick, EVERY_MS);
  document.addEventListener("visibilitychange", tick);
  addEventListener("online", tick);
})();
