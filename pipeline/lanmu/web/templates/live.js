// Sending edits to the server, and showing what comes of them.

const token = new URLSearchParams(location.search).get("token");
const bar = byId("live");

// With a body it is a POST. It returns the answer's text, or throws the server's message.
async function ask(path, body) {
  const options = { method: body ? "POST" : "GET", body: body && JSON.stringify(body), headers: { Authorization: "Bearer " + token } };
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(bar.dataset.lost)));
  if (!response.ok) throw new Error((await response.json()).error);
  return response.text();
}

let ownProblem = ""; // of this tab's last request
let runProblem = "";

function showProblem() {
  byId("problem").textContent = ownProblem || runProblem;
}

async function attempt(action) {
  ownProblem = "";
  try {
    await action();
  } catch (error) {
    ownProblem = error.message;
  }
  showProblem();
}

// A box shows the stop list, or else this tab's edit until the server has caught up with that.
let stopWords = new Set();
const unconfirmed = new Map();
const undoable = [];
let edits = Promise.resolve();
let editsUnderWay = 0;

function showTicks() {
  for (const box of all("input.word")) box.checked = unconfirmed.get(box.value) ?? stopWords.has(box.value);
  byId("undo").setAttribute("aria-disabled", undoable.length === 0);
}

// Edits go one after another, so that a quick tick and untick arrive in order.
function edit(add, remove, undone = null) {
  for (const word of add) unconfirmed.set(word, true);
  for (const word of remove) unconfirmed.set(word, false);
  showTicks();
  editsUnderWay += 1;
  edits = edits.then(async () => {
    await attempt(async () => {
      const done = JSON.parse(await ask("/api/stop-words", { add, remove }));
      if (!undone && done.added.length + done.removed.length) undoable.push(done);
    });
    editsUnderWay -= 1;
    if (ownProblem && undone) undoable.push(undone);
    if (ownProblem) for (const word of [...add, ...remove]) unconfirmed.delete(word);
    showTicks();
  });
}

on("change", "input.word", (box) => (box.checked ? edit([box.value], []) : edit([], [box.value])));
on("click", "#tick-suggested", () => edit(all(".suggested input").map((box) => box.value), []));
on("click", "#undo", async () => {
  await edits;
  const last = undoable.pop();
  if (last) edit(last.removed, last.added, last);
});

let overwritten = [];
on("click", "#put-back", () => edit(overwritten, []));
on("click", "#leave-out", () => edit([], overwritten));

on("input", "#settings", (form) => (form.dataset.edited = true));
on("submit", "#settings", (form, event) => {
  event.preventDefault();
  const values = new FormData(form);
  delete form.dataset.edited;
  attempt(() => ask("/api/options", { min_count: values.get("min_count"), pos: values.get("pos"), models: values.getAll("models").join(",") }));
});

function showState(state) {
  if (state.overall) {
    swap(parse(state.overall), ["overall"]);
    byId("summary").textContent = state.summary;
    stopWords = new Set(state.stop_words);
  }
  if (!state.busy && !editsUnderWay) unconfirmed.clear();
  showTicks();
  byId("working").textContent = state.working;
  byId("progress").hidden = !state.busy;
  if (state.share === null) byId("progress").removeAttribute("value");
  else byId("progress").value = state.share;
  byId("notes").textContent = state.notes.join(" ");
  overwritten = state.overwritten;
  byId("overwritten").hidden = overwritten.length === 0;
  byId("overwritten").firstChild.textContent = bar.dataset.overwritten.replace("{words}", () => overwritten.join(" "));
  runProblem = state.problem;
}

async function showSections() {
  const page = parse(await ask("/"));
  const options = byId("settings").dataset.edited ? [] : ["settings"];
  swap(page, ["categories", "confusions", "words", "cell-choice", ...options, "details"]);
  showTicks();
  bar.dataset.page = page.getElementById("live").dataset.page;
  document.dispatchEvent(new Event("retrained"));
}

async function follow() {
  let state = { version: "", figures: "" };
  for (;;) {
    try {
      state = JSON.parse(await ask(`/api/state?after=${state.version}&figures=${state.figures}`));
      showState(state);
      if (state.page > Number(bar.dataset.page)) await showSections();
      bar.dataset.busy = state.busy;
      showProblem();
    } catch (error) {
      runProblem = error.message;
      byId("working").textContent = "";
      byId("progress").hidden = true;
      showProblem();
      await new Promise((resume) => setTimeout(resume, 2000));
    }
  }
}

follow();
