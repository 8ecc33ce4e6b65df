// `budan/conformance`: runs an adapter against a vendor that misbehaves, on loopback.
export { assertPlatformConforms, type PlatformConformance } from './platform.js';
export { assertSupplierConforms, type SupplierConformance } from './supplier.js';
export type { SampleAnswer, SampleRequest } from './samples.js';
