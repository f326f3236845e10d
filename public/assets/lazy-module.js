// Links the lazy module, which holds every page but Home, to the main module (see xtask/src/split.rs).
// It replaces the loader that wasm_split generates, which requires the application/wasm MIME type.
import { initSync } from "./holdout-app.js";

/** Called by wasm_split_helpers. The function at `callbackIndex` gets `callbackData`, and whether the load succeeded. */
export async function __wasm_split_load_pages(callbackIndex, callbackData) {
  const mainExports = initSync();
  let isLoaded = false;
  try {
    await WebAssembly.instantiate(await compileHoldoutPages(), { __wasm_split: mainExports });
    isLoaded = true;
  } catch (error) {
    console.error(error);
  }
  mainExports.__indirect_function_table.get(callbackIndex)(callbackData, isLoaded);
}
