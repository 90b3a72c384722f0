import { instantiate } from "@pds/core";
import { KERNEL_BASE64 } from "./kernel.generated";
import type { Murmur3Kernel } from "./kernel-interface";
import { scriptMurmur3Kernel } from "./script-kernel";

export function webAssemblyMurmur3Kernel(): Murmur3Kernel | undefined {
  return instantiate<Murmur3Kernel>(KERNEL_BASE64);
}

export function fastestMurmur3Kernel(): Murmur3Kernel {
  return webAssemblyMurmur3Kernel() ?? scriptMurmur3Kernel();
}
