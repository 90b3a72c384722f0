import { Engine } from "../engine";
import { INPUT_SIZE, STATE } from "../layout";
import type { Murmur3Kernel } from "./kernel-interface";

export class Murmur3Engine extends Engine {
  declare readonly kernel: Murmur3Kernel;
  /** All 128 bits of the latest hash: the low and high halves of the first word, then of the second. */
  readonly state: Int32Array;

  constructor(kernel: Murmur3Kernel) {
    super(kernel);
    this.state = new Int32Array(kernel.memory.buffer, STATE, 4);
  }

  protected override hashBytes(bytes: Uint8Array, seedLow: number, seedHigh: number): void {
    const { kernel, input, state } = this;
    state[0] = state[2] = seedLow;
    state[1] = state[3] = seedHigh;
    let rest = bytes;
    while (rest.length > INPUT_SIZE) {
      input.set(rest.subarray(0, INPUT_SIZE));
      kernel.advance();
      rest = rest.subarray(INPUT_SIZE);
    }
    input.set(rest);
    kernel.finish(rest.length, bytes.length);
  }
}
