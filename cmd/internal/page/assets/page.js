// Every action works without this script. It keeps typed text, and keeps the view up to date.
"use strict";

const root = new URL("..", document.currentScript.src).pathname;
const pause = 2000, patience = 60000;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

document.documentElement.classList.add("scripted");

// The second click of a double click would land on whatever the first one brought.
addEventListener("click", event => {
  if (event.detail > 1 && event.target.closest("button, .button")) event.preventDefault();
}, true);

// A page from the back/forward cache has forms that may have been sent. It is reloaded unless that would lose text.
addEventListener("pageshow", event => {
  if (!event.persisted) return;
  all("[name=_nonce]").forEach(nonce => nonce.value = crypto.randomUUID());
  if (!one(".editor:not([data-draft]), .field")) location.reload();
});

addEventListener("change", ({ target }) => {
  const section = target.closest("section"), every = section && one(".all input", section);
  if (!every) return;
  const boxes = all(".item > input", section);
  if (target === every) boxes.forEach(box => box.checked = every.checked);
  every.checked = boxes.every(box => box.checked);
  every.indeterminate = !every.checked && boxes.some(box => box.checked);
});

addEventListener("DOMContentLoaded", () => {
  all(".editor[data-draft]").forEach(keepText);
  if (one("#_view").dataset.live) watchView();
});

function warn(message) {
  const banner = one("#_trouble");
  if (banner.textContent !== message) banner.textContent = message;
  banner.hidden = !message;
}

// request never fails: its status is 0 if there was no answer. Unlike fetch, it can parse HTML under the page's policy.
function request(method, address, responseType, body) {
  return new Promise(resolve => {
    const xhr = Object.assign(new XMLHttpRequest(), { onloadend: () => resolve(xhr) });
    xhr.open(method, address);
    xhr.setRequestHeader("Ohmem-Unseen", "true"); // what the script fetches may never be displayed
    Object.assign(xhr, { responseType, timeout: patience }).send(body);
  });
}

// A later run on the same port refuses this run's token.
const unanswered = ({ status }) => status === 0 || status === 403;

// Two vaults can each have an editor for a new note of one name.
const inVault = key => document.documentElement.dataset.vault + key;

// remember keeps a value for this tab alone. If storage is full or forbidden, the server's copy has to do.
function remember(key, value) {
  try {
    sessionStorage.removeItem(inVault(key));
    if (value) sessionStorage.setItem(inVault(key), JSON.stringify(value));
  } catch {}
}

function recall(key) {
  try { return JSON.parse(sessionStorage.getItem(inVault(key))); } catch { return null; }
}

// keepText sends an editor's text as it is typed, one request at a time.
function keepText(form) {
  const box = one("textarea", form), { _nonce: nonce, _origin: origin } = form.elements, { draft, screen, keep } = form.dataset;
  let turn = 0, kept = 0, sending = false, left = false, unsendable = false;
  const body = () => new URLSearchParams([...new FormData(form), ["_turn", turn]]);

  function typed() {
    if (left) nonce.value = crypto.randomUUID(); // the user stopped the form's submission, and types on
    left = false;
    remember(draft, { text: box.value, origin: origin.value, nonce: nonce.value, turn: ++turn, screen, time: Date.now() });
    send();
  }

  async function send() {
    if (sending || left || kept === turn) return;
    const sent = turn;
    sending = true;
    const answer = await request("POST", keep, "text", body());
    sending = false;
    if (!left) answered(answer, sent);
  }

  function answered(answer, sent) {
    if (answer.status === 409) { // a copy of this tab has used the nonce
      nonce.value = crypto.randomUUID();
      return typed();
    }
    unsendable = unanswered(answer) || answer.status === 413;
    if (unanswered(answer)) {
      warn("ohmem page is not answering, so your latest text is only in this tab and cannot be saved. Copy it before you leave.");
      return setTimeout(send, pause);
    }
    warn(answer.response);
    if (answer.status === 205 && sent === turn) remember(draft, null); // the text is as it was at first
    kept = sent;
    send();
  }

  form.addEventListener("submit", event => {
    // The browser would replace the only copy of the text with an error.
    if (unsendable && !event.submitter?.matches(".cancel")) return event.preventDefault();
    left = true;
    remember(draft, null);
  });
  addEventListener("pagehide", () => left || kept === turn || navigator.sendBeacon(keep, body()));
  addEventListener("beforeunload", event => unsendable && !left && event.preventDefault());
  box.addEventListener("input", typed);
  box.autocomplete = "off"; // the browser would put text back without the action that belongs to it

  const own = recall(draft);
  if (own && restore(form, own)) {
    [nonce.value, turn] = [own.nonce, own.turn]; // so that a late request from before the reload is known to be old
    typed();
  }
}

// restore puts this tab's own text back. It is kept under the editor's action, so it is based on the same revision.
function restore(form, own) {
  const box = one("textarea", form), resumed = one(".resumed", form), { screen } = form.dataset;
  if (screen ? own.screen !== screen : resumed.hidden && own.text === box.value) return false;
  if (resumed.hidden || own.text !== box.value) {
    one("time", resumed).textContent = Date.now() - own.time < 60000 ? "just now" : new Date(own.time).toLocaleString();
  }
  [box.value, form.elements._origin.value, resumed.hidden] = [own.text, own.origin, false];
  return true;
}

// watchView fetches the view again while the tab is visible, and so takes at most a tenth of the server's time.
function watchView() {
  let timer = setTimeout(poll, pause), fetching = false;
  async function poll() {
    const address = one("#_view").dataset.live, began = performance.now();
    if (fetching || document.hidden || !address) return;
    clearTimeout(timer);
    fetching = true;
    const answer = await request("GET", address, "document");
    fetching = false;
    timer = setTimeout(poll, Math.max(pause, 10 * (performance.now() - began)));
    warn(unanswered(answer) ? "ohmem page is not answering, so this may be out of date. If it has stopped, run it again and open the address that it prints." : "");
    if (answer.response && one("#_view", answer.response)) update(answer.response);
  }
  document.addEventListener("visibilitychange", poll);
}

function update(fetched) {
  const changed = one("#_view", fetched).dataset.digest !== one("#_view").dataset.digest;
  const waits = changed && (aboutToAct() || one(".editor", fetched) !== null);
  one("#_newer").hidden = !waits;
  if (changed && !waits) swap(fetched);
  if (!changed && getSelection().isCollapsed) age(all("time", fetched));
}

function aboutToAct() {
  return one("[data-still], .editor, .field, .confirm[open], .item > input:not(:checked), a:active") !== null ||
    one(":is(button, input, summary, label):is(:hover, :focus)") !== null ||
    all(".search input").some(input => input.value !== input.defaultValue) ||
    !getSelection().isCollapsed;
}

// age lets "just now" grow old in a view that has not changed.
function age(times) {
  all("time").forEach((time, i) => {
    if (times[i] && time.textContent !== times[i].textContent) time.textContent = times[i].textContent;
  });
}

function swap(fetched) {
  const focused = document.activeElement, { scrollX, scrollY } = window;
  const alike = () => all(focused.localName).filter(other => other.href === focused.href);
  const place = alike().indexOf(focused);
  for (const part of [".side", "#_view"]) one(part).replaceWith(one(part, fetched));
  document.title = fetched.title;
  if (!focused.isConnected) (alike()[place] ?? one("main")).focus({ preventScroll: true });
  scrollTo(scrollX, scrollY);
}
