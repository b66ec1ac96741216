// Sends forms, and puts each `Reply` (see replies.py) in its place. It knows nothing of models.
//
// data-load     on a form: where it is sent as soon as the page shows
// data-polls    on a form: it is sent there again and again
// data-live     around fields: the event on which their form is sent
// data-set      on a button: values that it gives to fields
// data-moves    on a slider: the field that gets the one of its data-cells
// data-point    on a dot of a front: the model that it stands for
// data-reveals  on a part: it is scrolled to when it is filled

const POLL_MILLISECONDS = 600;
const GONE = "The app does not answer. If it has ended, start it again and open its new link.";

// A form's requests go one after another, so that replies cannot cross.
const states = new Map();
for (const form of document.forms) {
  states.set(form, { queue: Promise.resolve(), waiting: 0, edits: 0, isDue: false, button: null });
}

async function post(form, url, button) {
  const data = new FormData(form, button?.form === form && button.type === "submit" ? button : null);
  if (button?.dataset.point) data.set("point", button.dataset.point);
  const file = form.querySelector("[type=file]");
  if (file?.files[0]?.size > file?.dataset.most) return { errors: { file: file.dataset.tooLarge } };
  try {
    const body = file ? data : new URLSearchParams(data);
    return await (await fetch(url, { method: "POST", body })).json();
  } catch {
    const isUnreadable = await file?.files[0]?.slice(0, 1).text().then(() => false, () => true);
    return { errors: isUnreadable ? { file: "The file has changed. Choose it again." } : { "": GONE } };
  }
}

function send(form, url, button) {
  const state = states.get(form);
  state.waiting += 1;
  form.ariaBusy = "true";
  button?.classList.add("busy");
  state.queue = state.queue.then(async () => {
    state.isDue &&= Boolean(button);
    const edits = state.edits;
    const reply = await post(form, url, button);
    show(form, reply, edits === state.edits, Boolean(button));
    button?.classList.remove("busy");
    if (!(state.waiting -= 1)) form.ariaBusy = null;
    if (reply.then) follow(form, reply.then);
    if (reply.go) location.assign(reply.go);
    return { go: reply.go };
  });
  return state.queue;
}

// A slow part does not hold up the form. Only one is on its way, and only the newest is shown.
async function follow(form, url) {
  const state = states.get(form);
  const isOnItsWay = state.next;
  const asked = (state.next = { url });
  if (isOnItsWay) return;
  const reply = await post(form, url);
  const newest = state.next;
  state.next = null;
  if (newest === asked) fill(reply.parts);
  else follow(form, newest.url);
}

function refresh(form) {
  const state = states.get(form);
  state.edits += 1;
  if (state.isDue) return;
  state.isDue = true;
  send(form, form.getAttribute("action"));
}

function fill(parts = {}) {
  for (const [id, html] of Object.entries(parts)) {
    const element = document.getElementById(id);
    if (!element || element.shown === html) continue;
    element.innerHTML = element.shown = html;
    if (html && "reveals" in element.dataset) element.scrollIntoView({ behavior: "smooth" });
  }
}

function show(form, reply, isCurrent, wasPressed) {
  if (isCurrent) {
    const { id, selectionStart } = document.activeElement;
    fill(reply.controls);
    const focused = document.getElementById(id);
    if (focused && focused !== document.activeElement) {
      focused.focus({ preventScroll: true });
      if (selectionStart != null) focused.setSelectionRange(selectionStart, selectionStart);
    }
    for (const [id, value] of Object.entries(reply.values ?? {})) {
      document.getElementById(id).value = value;
    }
  }
  fill(reply.parts);
  showErrors(form, reply.errors ?? {}, wasPressed);
}

function showErrors(form, errors, wasPressed) {
  const places = new Map([...form.querySelectorAll(".error")].map((p) => [p.dataset.for, p]));
  for (const place of places.values()) place.textContent = "";
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
  for (const [name, message] of Object.entries(errors)) {
    const place = places.get(name) ?? places.get("");
    const field = form.elements.namedItem(name);
    place.textContent = message;
    if (place.closest("details")) place.closest("details").open = true;
    if (field) field.ariaInvalid = "true";
    if (wasPressed) {
      place.scrollIntoView({ block: "center" });
      field?.focus({ preventScroll: true });
    }
  }
}

function press(form, button) {
  if (button?.classList.contains("busy")) return;
  states.get(form).button = button;
  send(form, button?.getAttribute("formaction") ?? form.getAttribute("action"), button);
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  // Enter in a section with a button of its own presses that.
  const own = event.submitter?.matches(":focus") ? null : document.activeElement.closest("section");
  const isByEnter = own && document.activeElement.matches("input");
  press(event.target, isByEnter ? own.querySelector("button") : event.submitter);
});

for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => {
    const { moves, cells, submits } = target.dataset;
    if (moves) {
      target.ariaValueText = document.getElementById(moves).value = JSON.parse(cells)[target.value];
    }
    if (submits !== undefined && type === "change") press(target.form, target);
    if (target.closest("[data-live]")?.dataset.live === type) refresh(target.form);
  });
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.point) press(document.forms.choose, target);
  if (!target.dataset.set) return;
  for (const [name, value] of Object.entries(JSON.parse(target.dataset.set))) {
    const field = target.form.elements.namedItem(name);
    field[field.type === "checkbox" ? "checked" : "value"] = value;
  }
  if (target.form.dataset.live) refresh(target.form);
  else press(target.form, states.get(target.form).button);
});

async function load(form) {
  const { go } = await send(form, form.dataset.load);
  if ("polls" in form.dataset && !go) setTimeout(load, POLL_MILLISECONDS, form);
}

document.querySelectorAll("form[data-load]").forEach(load);
