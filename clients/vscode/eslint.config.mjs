import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig({ ignores: ['dist', 'src/shared/protocol.ts'] }, js.configs.recommended, {
  files: ['src/**/*.{ts,tsx}'],
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { project: ['src/extension/tsconfig.json', 'src/page/tsconfig.json'] } },
  rules: {
    eqeqeq: 'error',
    '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
  },
});
