import { instantiate } from "@pds/core";
import { KERNEL_BASE64 } from "./kernel.generated";
import type { Kernel } from "./kernel-interface";
import { scriptKernel } from "./script-kernel";

export function webAssemblyKernel(): Kernel | undefined {
  return instantiate<Kernel>(KERNEL_BASE64);
}

export function fastestKernel(): Kernel {
  return webAssemblyKernel() ?? scriptKernel();
}
