// The button of a block of code. `navigator.clipboard` would not work on a board served over HTTP.
addEventListener("click", ({ target: button }) => {
  if (!button.matches?.(".gb-code button")) return;
  getSelection().selectAllChildren(button.nextElementSibling);
  if (!document.execCommand("copy")) return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
});
