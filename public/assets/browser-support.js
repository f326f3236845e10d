// Shows an error if the browser lacks a required feature. A classic script, so that old browsers can parse it.

function hasSimd() {
  // The smallest module with a function that takes a 128-bit vector.
  const module = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 1, 123, 0];
  return typeof WebAssembly === "object" && WebAssembly.validate(new Uint8Array(module));
}

function hasModuleWorkers() {
  try {
    new Worker("worker.js", { type: "none" }).terminate();
    return false;
  } catch (error) {
    // Only a browser that supports the `type` option rejects an invalid value.
    return error instanceof TypeError;
  }
}

const script = document.createElement("script");
if (!("noModule" in script && "popover" in script && hasSimd() && hasModuleWorkers())) {
  document.body.innerHTML =
    '<p id="starting" role="alert">This browser is too old for Holdout, or has WebAssembly switched off. ' +
    "Holdout needs Chrome or Edge 114, Firefox 125, Safari 17 (iPadOS 17), or a later one.</p>";
  // Prevents start.js from running.
  window.stop();
}
