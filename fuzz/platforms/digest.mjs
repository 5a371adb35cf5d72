// Usage: node digest.mjs MODULE.wasm FILE...
// Prints the digest of each file, as src/main.rs does.
import { readFileSync } from "node:fs";

const [module, ...paths] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const { memory, buffer, digest } = instance.exports;

// A call can grow the memory, which detaches older views of it.
function view(length) {
  const address = buffer(length);
  return new Uint8Array(memory.buffer, address, length);
}

for (const path of paths) {
  const scene = readFileSync(path);
  view(scene.length).set(scene);
  console.log(new TextDecoder().decode(view(digest())), path);
}
