// Tests import the build through `#src/`, so they run the same files as the worker threads and the package do.
export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }] },
  // One file each, which the global set-up makes. Otherwise every test file would load their hundreds of modules.
  moduleNameMapper: { '^(kysely|zod)$': '<rootDir>/dist/test/libraries/$1.js' },
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  // Much of a test is waiting for other processes.
  maxWorkers: 4,
  testTimeout: 120_000,
};
