// Jest loads its global set-up with Node itself. These hooks let that read our TypeScript, never a stale build.
import { fileURLToPath } from 'node:url';
import { transformFile } from '@swc/core';
import jestConfig from '../../../jest.config.js';

const [, swcOptions] = jestConfig.transform['\\.ts$'];

export function resolve(specifier, context, next) {
  const isSibling = context.parentURL?.endsWith('.ts') && specifier.startsWith('.');
  const conditions = ['tickwork-source', ...context.conditions];
  return next(isSibling ? specifier.replace(/\.js$/, '.ts') : specifier, { ...context, conditions });
}

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const { code } = await transformFile(fileURLToPath(url), swcOptions);
  return { format: 'module', source: code, shortCircuit: true };
}
