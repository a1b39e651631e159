// Put markup on the page. Its renderer has escaped all text, and `st.html` would take longer to
// check thousands of cells again than the server takes to write them.
export default function ({ data, parentElement }) {
  const box = parentElement.querySelector(".gb-box");
  if (box.markup !== data.markup) box.innerHTML = box.markup = data.markup;
  box.checksum = data.checksum; // history.js waits for it
}
