/** @jest-config-loader esbuild-register */
import type { Config } from 'jest';

const config: Config = {
  testMatch: ['**/*.test.ts'],
  modulePathIgnorePatterns: ['/dist/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'esnext' } }] },
  moduleNameMapper: {
    '^@holdline/client$': '<rootDir>/packages/client/src/index.ts',
    '^@holdline/client/testing$': '<rootDir>/packages/client/src/testing/index.ts',
  },
  // Most tests wait on real timers (locks, backoff) rather than on the CPU.
  maxWorkers: 3,
  testTimeout: 60_000,
};

export default config;
