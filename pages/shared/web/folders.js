// Keep the paths of the files in a folder that is dragged onto an uploader.
//
// Streamlit names a file by `webkitRelativePath`, which a browser fills in only for a folder that
// was chosen in a dialog. For a dragged one, the uploader has noted the path as `relativePath`.

const native = Object.getOwnPropertyDescriptor(File.prototype, "webkitRelativePath");

Object.defineProperty(File.prototype, "webkitRelativePath", {
  ...native,
  get() {
    return native.get.call(this) || (this.relativePath ?? "").replace(/^\.?\//, "");
  },
});
