/** @module @pds/dashboard */

export type { Store } from "@pds/storage";
export { type DashboardOptions, dashboard } from "./dashboard";
