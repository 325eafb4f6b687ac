// The ticked words, as lines to copy into the stop list.

function setTicks(isTicked) {
  const boxes = all("input.word");
  for (const [box, state] of boxes.map((box) => [box, isTicked(box)])) box.checked = state;
  const words = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  byId("lines").value = [...words].map((word) => word + "\n").join("");
  byId("message").textContent = byId("basket").dataset.ticked.replace("{count}", words.size);
  byId("basket").hidden = words.size === 0;
}

// A word may stand in two lists, and is then ticked in both.
on("change", "input.word", (changed) => {
  setTicks((box) => (box.value === changed.value ? changed : box).checked);
  changed.dispatchEvent(new FocusEvent("focusin", { bubbles: true })); // The bar may have just appeared over it.
});

on("click", "#tick-suggested", () => {
  const suggested = all(".suggested input").map((box) => box.value);
  setTicks((box) => box.checked || suggested.includes(box.value));
});

window.addEventListener("pageshow", () => setTicks(() => false));

on("click", "#copy", async () => {
  byId("lines").select();
  try {
    await navigator.clipboard.writeText(byId("lines").value);
    byId("message").textContent = byId("basket").dataset.copied;
  } catch {
    byId("message").textContent = byId("basket").dataset.selected;
  }
});
