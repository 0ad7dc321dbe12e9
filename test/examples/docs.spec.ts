import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const list = (folder: string) =>
  readdirSync(new URL(`../../${folder}`, import.meta.url)).map((name) => `${folder}/${name}`);
const squeezed = (code: string) => code.replace(/\s+/g, '');

const examples = squeezed(list('test/examples').map(read).join(''));
const pages = ['guide', 'schedules', 'handlers', 'testing', 'timings', 'sweeps', 'notices'].map(
  (name) => `docs/${name}.md`,
);

// Paragraph by paragraph, since a page may leave out the set-up between two of them.
test.each(['README.md', ...pages])('the code in %s is code that these tests run', (page) => {
  const paragraphs = [...read(page).matchAll(/^```(?:ts|sql)\n(.*?)^```/gms)].flatMap(([, code]) =>
    code!.split('\n\n'),
  );
  expect(paragraphs).not.toEqual([]);
  expect(paragraphs.filter((code) => !examples.includes(squeezed(code.replace(/^\/\/.*$/gm, ''))))).toEqual([]);
});

test.each(['README.md', ...list('docs').filter((path) => path.endsWith('.md'))])(
  'the links in %s lead somewhere',
  (page) => {
    const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, path]) =>
      page.startsWith('docs/') ? `docs/${path}` : path!,
    );
    expect(targets.filter((path) => !list('docs').includes(path))).toEqual([]);
  },
);
