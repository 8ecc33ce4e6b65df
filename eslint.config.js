import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const SOURCE = ['src/**/*.{ts,tsx}', 'strategies/**/*.ts', 'jobs/**/*.ts'];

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
  {
    files: ['src/services/**', 'src/app/http/**', 'jobs/**'],
    // Only commands back up or copy a database.
    ignores: ['src/services/transfer/{backup,database-copy}.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'NewExpression[callee.name=/^(Input|NotFound|Refused)Error$/] > :matches(Literal, TemplateLiteral):first-child',
          message: 'The console may show this error, so give it a reason from src/lib/reasons.',
        },
      ],
    },
  },
);
