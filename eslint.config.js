import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const entries = {
  foundation: '#foundation',
  'local-servers': '#local-servers',
  tenancy: 'tickwork/tenancy',
  scheduling: 'tickwork/scheduling',
  metadata: 'tickwork/metadata',
  orders: 'tickwork/orders',
  books: 'tickwork/books',
  runtime: '#runtime',
};

const mayImport = {
  foundation: [],
  'local-servers': ['foundation'],
  tenancy: ['foundation'],
  scheduling: ['foundation', 'tenancy'],
  metadata: ['foundation', 'tenancy', 'scheduling'],
  orders: ['foundation', 'tenancy', 'scheduling', 'metadata'],
  books: ['foundation', 'tenancy', 'scheduling', 'metadata'],
  runtime: ['foundation', 'tenancy', 'scheduling', 'metadata', 'orders', 'books'],
};

const schemas = { tenancy: 'tenancy', scheduling: 'tickwork', metadata: 'metadata', orders: 'orders', books: 'books' };

const throughIndexOnly = {
  regex: '^\\.\\./(.*/)?(src|migrations)/',
  message: 'Import another library through its entry point.',
};

const textMatching = (pattern, message) =>
  [`TemplateElement[value.raw=${pattern}]`, `Literal[value=${pattern}]`].map((selector) => ({ selector, message }));

const businessWords = '/checkout|invoice|entitlement|subscription|ledger|payment|journal|outbox/i';

const aroundTheDoors = {
  selector: 'MemberExpression[object.property.name="dataSource"][property.name=/^(query|manager|transaction)$/]',
  message: 'Reach the database through Doors.',
};

function libraryRules(library) {
  const forbidden = Object.keys(entries).filter((other) => !mayImport[library].includes(other));
  const foreignSchemas = Object.values(schemas).filter((schema) => schema !== schemas[library]);
  const foreignTables = `/\\b(FROM|JOIN|INTO|UPDATE)\\s+(${foreignSchemas.join('|')})\\./`;
  return {
    files: [`libs/${library}/**/*.ts`],
    ignores: ['**/*.spec.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          paths: [...forbidden.map((other) => entries[other]), '#api', '#worker'].map((name) => ({
            name,
            message: `Imports point one way: ${library} may not import this.`,
          })),
          patterns: [throughIndexOnly],
        },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'ExportAllDeclaration', message: 'Name what you export.' },
        aroundTheDoors,
        ...textMatching(foreignTables, 'A library touches only its own tables.'),
        ...(library === 'scheduling'
          ? [
              ...textMatching(businessWords, 'Scheduling knows no business word.'),
              { selector: `Identifier[name=${businessWords}]`, message: 'Scheduling knows no business word.' },
            ]
          : []),
      ],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', '.tickwork', '**/node_modules'] },
  js.configs.recommended,
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  { files: ['**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['{apps,libs,migrations}/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/await-thenable': 'error',
      'no-restricted-imports': ['error', { patterns: [throughIndexOnly] }],
    },
  },
  Object.keys(mayImport).map(libraryRules),
);
