/** Fetching the engine, and telling whose fault it is if that fails. */

import address from "../generated/ferromars_web_bg.wasm?url";
import { messageOf } from "./words";

export async function loadEngine(): Promise<WebAssembly.Module> {
  // This is the newest thing that the page needs, so a browser that has it has the rest.
  if (!CSS.supports("color", "light-dark(red, red)") || typeof WebAssembly !== "object")
    throw new Error("it needs WebAssembly, in Chrome 123, Firefox 121, Safari 17.5 or later");
  try {
    const reply = await fetch(address);
    if (!reply.ok) throw new Error(`the server answered ${reply.status}`);
    // Compiling from bytes works whatever type a server gives the file.
    return await WebAssembly.compile(await reply.arrayBuffer());
  } catch (cause) {
    const why =
      cause instanceof WebAssembly.CompileError ? "what came is damaged" : messageOf(cause);
    throw new Error(
      `its .wasm file did not load (${why}). Reload, or tell whoever runs this site`,
      { cause },
    );
  }
}
