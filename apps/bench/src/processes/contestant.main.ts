// One contestant's process. It times an operation whenever the parent names one.
import { type KeyKind, makeKeys } from "../measuring/keys";
import { collectGarbage } from "../measuring/memory";
import { CONTESTANTS } from "../speed/contestants";

const [name, kind, count] = process.argv.slice(2);
const { operations, withoutWebAssembly, leavesGarbage } = CONTESTANTS[name];
if (withoutWebAssembly) Reflect.deleteProperty(globalThis, "WebAssembly");
const workload = {
  members: makeKeys(kind as KeyKind, Number(count)),
  strangers: makeKeys(kind as KeyKind, Number(count), Number(count)),
};
collectGarbage();

process.on("message", (operation: string) => {
  const timed = operations[operation](workload);
  const start = performance.now();
  const result = timed();
  const milliseconds = performance.now() - start;
  if (leavesGarbage) collectGarbage();
  process.send?.({ milliseconds, result });
});
