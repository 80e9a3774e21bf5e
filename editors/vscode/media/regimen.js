/* global acquireVsCodeApi, document, window */

const editor = acquireVsCodeApi();

// The extension has escaped all that came from the note.
window.addEventListener("message", (event) => {
  document.querySelector("main").innerHTML = event.data;
});
document.addEventListener("click", (event) => {
  const range = event.target.closest("[data-range]")?.dataset.range;
  if (range) {
    editor.postMessage(JSON.parse(range));
  }
});
editor.postMessage("ready");
