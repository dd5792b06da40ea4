// Keeps the conversations current and sends commands in place. Without it, the forms and a reload
// do the same.
"use strict";

async function refresh(request) {
  const stopped = document.getElementById("stopped");
  try {
    const response = await fetch(location.pathname, request);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const conversation of fresh.querySelectorAll(".conversation")) {
      const shown = document.getElementById(conversation.id);
      if (!shown.isEqualNode(conversation)) shown.replaceWith(conversation);
    }
    stopped.hidden = true;
  } catch {
    stopped.hidden = false;
  }
}

async function keepRefreshing() {
  if (!document.hidden) await refresh();
  setTimeout(keepRefreshing, 1000);
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target, event.submitter));
  refresh({ method: "POST", body });
  event.target.reset();
});

keepRefreshing();
