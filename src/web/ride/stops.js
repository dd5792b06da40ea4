// Offers the operator's stops while someone types in the form of a ride.
"use strict";
(() => {
  const list = document.createElement("datalist");
  list.id = "stops";
  // Outside the main part, which is replaced at each refresh.
  document.body.append(list);
  const address = new URL("stops", document.currentScript.src);
  let asking;

  document.addEventListener("input", async ({ target }) => {
    if (target.getAttribute("list") !== list.id) return;
    asking?.abort();
    asking = new AbortController();
    address.search = new URLSearchParams({
      operator: target.form.elements.operator.value,
      from: target.value,
    });
    try {
      const response = await fetch(address, { signal: asking.signal });
      list.replaceChildren(...(await response.json()).map((name) => new Option(name)));
    } catch {
      // The form works without suggestions.
    }
  });
})();
