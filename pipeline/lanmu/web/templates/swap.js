// Replacing parts of the page without moving what the reader is looking at, or taking away the focus.

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// Returns a function that finds the element again, or its successor, once the page has changed.
function finder(element) {
  if (element.matches("input.word") && element.closest("[data-list]")) {
    const list = `[data-list="${CSS.escape(element.closest("[data-list]").dataset.list)}"]`;
    return () => document.querySelector(`${list} input[value="${CSS.escape(element.value)}"]`);
  }
  if (element.id) return () => byId(element.id);
  const owner = element.closest("[id]");
  const place = owner ? all(element.localName, owner).indexOf(element) : -1;
  return () => (element.isConnected || !owner ? element : byId(owner.id) && all(element.localName, byId(owner.id))[place]);
}

function isInView(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

function keepingPlace(change) {
  const focused = document.activeElement;
  const landmarks = [focused, ...all("main > section")].filter((one) => one.closest("main > section"));
  const anchor = scrollY > 0 && landmarks.find(isInView);
  const [findFocused, findAnchor, top] = [finder(focused), anchor && finder(anchor), anchor && anchor.getBoundingClientRect().top];
  change();
  const moved = anchor && findAnchor();
  if (moved) scrollBy(0, moved.getBoundingClientRect().top - top);
  if (document.activeElement !== focused) findFocused()?.focus({ preventScroll: true });
}

// A ticked word is no longer in the dictionary. It stays where it was, so that it can be unticked.
function carryWords(old, fresh) {
  for (const box of all("input.word", old).filter((box) => box.checked || box === document.activeElement)) {
    const list = box.closest("[data-list]");
    const item = box.closest("[data-list] > *");
    const target = all("[data-list]", fresh).find((other) => other.dataset.list === list.dataset.list);
    if (!target) continue;
    all("input.word", target).find((twin) => twin.value === box.value)?.closest("[data-list] > *").remove();
    target.insertBefore(item.cloneNode(true), target.children[[...list.children].indexOf(item)] ?? null);
  }
}

// What is unfolded, chosen or typed stays so.
function carryState(old, fresh) {
  const twin = (element) => fresh.querySelector("#" + CSS.escape(element.id));
  for (const part of all("details[id]", old)) twin(part)?.toggleAttribute("open", part.open);
  for (const list of all("select", old)) if (twin(list)?.options.length === list.options.length) twin(list).selectedIndex = list.selectedIndex;
  for (const list of all(".cell:not([hidden]) .documents", old)) twin(list.parentElement)?.querySelector(".documents").append(...list.cloneNode(true).children);
  carryWords(old, fresh);
}

function swap(page, ids) {
  const [model, cell] = ['.switch [aria-pressed="true"]', '.heat [aria-expanded="true"]'].map((own) => document.querySelector(own)?.id);
  keepingPlace(() => {
    for (const id of ids) {
      const fresh = page.getElementById(id);
      carryState(byId(id), fresh);
      byId(id).replaceWith(fresh);
    }
    if (byId(model)) choose(".switch button", byId(model), "aria-pressed");
    if (byId(cell)?.matches("button")) choose(".heat button", byId(cell), "aria-expanded");
  });
}
