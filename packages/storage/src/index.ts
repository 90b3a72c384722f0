export type { ErrorCode, PdsError } from "@pds/checks";
