import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const SOURCE = ['src/**/*.{ts,tsx}', 'strategies/**/*.ts', 'jobs/**/*.ts'];

const boundaries = {
  plugins: { regex: '/(strategies|jobs)/', message: 'Only wiring/ imports strategies and jobs.' },
  sql: { regex: '^(kysely|mysql2|better-sqlite3)', message: 'Only store/ holds SQL.' },
  sandbox: { regex: '/sandbox/', message: 'Only the demo may use the sandbox.' },
  subjects: { regex: '/(orders|messages)/', message: 'The engine knows records, not their subjects.' },
  service: {
    regex: '^\\.\\./(?!input/input-error|time/clock)',
    message: 'The client loads nothing of the service.',
  },
  store: { regex: '/store/', message: 'Code that runs in a worker never touches the database.' },
};

function forbid(files, ...names) {
  const patterns = names.map((name) => boundaries[name]);
  return { files, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts', 'examples/**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: SOURCE,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  forbid(SOURCE, 'plugins', 'sql', 'sandbox'),
  forbid(['src/retry/**', 'src/pool/**'], 'plugins', 'sql', 'sandbox', 'subjects'),
  forbid(['strategies/**', 'src/suppliers/**', 'src/platforms/**'], 'plugins', 'sql', 'sandbox', 'store'),
  forbid(['src/client/**'], 'sql', 'service'),
  forbid(['src/store/**'], 'plugins', 'sandbox'),
  forbid(['src/wiring/**'], 'sql', 'sandbox'),
  forbid(['src/sandbox/**', 'src/cli/demo.ts'], 'plugins', 'sql'),
);
