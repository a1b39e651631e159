// Tell the server which card's Mark button was clicked. pages/shared/marking.py is the other half.
export default function ({ setTriggerValue }) {
  function onClick({ target }) {
    const button = target.closest?.("button[data-mark]");
    if (button) setTriggerValue("card", JSON.parse(button.dataset.mark));
  }
  addEventListener("click", onClick);
  return () => removeEventListener("click", onClick);
}
