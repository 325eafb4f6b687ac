// Looking up words, opening documents, browsing mistakes and classifying pasted text.

// For each place, how to fill it again after the models have changed
const lookups = new Map();

async function fill(id, html) {
  const fresh = await html;
  keepingPlace(() => {
    byId(id).innerHTML = fresh;
  });
  showTicks();
}

function lookUp(id, request) {
  lookups.set(id, request);
  attempt(() => fill(id, request()));
}

on("submit", "#search", (form, event) => {
  event.preventDefault();
  const query = new URLSearchParams(new FormData(form));
  lookUp("found", () => ask("/api/word?" + query));
});

on("submit", "#try", (_, event) => {
  event.preventDefault();
  const texts = [byId("try-text").value];
  lookUp("answer", () => ask("/api/explain", { texts }));
});

on("click", "button.open", ({ dataset: { position, model } }) =>
  attempt(async () => {
    byId("document").innerHTML = await ask("/api/document?" + new URLSearchParams({ position, model }));
    byId("reader").showModal();
    byId("reader").scrollTop = 0;
  }),
);

const mistakes = (list, start) => ask(`/api/mistakes?${list.dataset.query}&start=${start}`);

// It fetches at least as many as the list had.
async function showMistakes(list) {
  const fresh = document.createElement("ul");
  const wanted = all(".open", list).length;
  let more = { dataset: { start: 0 } };
  do {
    more.parentElement?.remove();
    fresh.insertAdjacentHTML("beforeend", await mistakes(list, more.dataset.start));
    more = fresh.querySelector(".more");
  } while (more && Number(more.dataset.start) < wanted);
  keepingPlace(() => list.replaceChildren(...fresh.children));
}

on("click", ".heat button", (button) => attempt(() => showMistakes(controlled(button).querySelector(".documents"))));

on("submit", "#browse", (form, event) => {
  event.preventDefault();
  byId("browsed").dataset.query = new URLSearchParams(new FormData(form));
  byId("browsed").replaceChildren();
  attempt(() => showMistakes(byId("browsed")));
});

on("click", "button.more", (button) =>
  attempt(async () => {
    const [list, count] = [button.closest("ul"), button.closest("ul").children.length];
    const html = await mistakes(list, button.dataset.start);
    if (!button.isConnected) return; // It was clicked twice.
    button.parentElement.outerHTML = html;
    list.children[count - 1].querySelector("button")?.focus();
  }),
);

// A model that has gone leaves nothing to show.
document.addEventListener("retrained", () => {
  for (const [id, request] of lookups) fill(id, request().catch(() => ""));
  for (const list of all(".cell:not([hidden]) .documents, #browsed[data-query]")) showMistakes(list).catch(() => list.replaceChildren());
});
