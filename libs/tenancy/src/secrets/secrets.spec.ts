import { expect, it } from '@jest/globals';
import { Secrets, UnreadableSecret } from './secrets.js';

const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];
const scope = { workspaceId: 'a', purpose: 'test' };
const secrets = new Secrets({ secretKey: OLD });

it.each(['', 'hunter2 ✓'])('opens %j, which it never seals the same way twice', (text) => {
  expect(secrets.open(scope, secrets.seal(scope, text))).toBe(text);
  expect(secrets.seal(scope, text)).not.toEqual(secrets.seal(scope, text));
});

it.each([{ workspaceId: 'b' }, { workspaceId: null }, { purpose: 'other' }])('opens nothing for %j', (other) => {
  expect(() => secrets.open({ ...scope, ...other }, secrets.seal(scope, 'x'))).toThrow(/another workspace or purpose/);
});

it('notices any changed or missing byte', () => {
  const sealed = secrets.seal(scope, 'hunter2');
  for (let at = 0; at < sealed.length; at++) {
    const changed = Buffer.from(sealed.map((byte, index) => (index === at ? byte ^ 1 : byte)));
    expect(() => secrets.open(scope, changed)).toThrow(UnreadableSecret);
    expect(() => secrets.open(scope, sealed.subarray(0, at))).toThrow(UnreadableSecret);
  }
});

it('opens with a previous key, and seals with the current one', () => {
  const rotating = new Secrets({ secretKey: NEW, previousSecretKeys: [OLD] });
  const rotated = new Secrets({ secretKey: NEW });
  expect(rotating.open(scope, secrets.seal(scope, 'x'))).toBe('x');
  expect(rotated.open(scope, rotating.seal(scope, 'x'))).toBe('x');
  expect(() => rotated.open(scope, secrets.seal(scope, 'x'))).toThrow(/TICKWORK_PREVIOUS_SECRET_KEYS/);
});

it('seals nothing without a key, or with a short one', () => {
  expect(() => new Secrets().seal(scope, 'x')).toThrow(/forRoot/);
  expect(() => new Secrets({ secretKey: 'short' })).toThrow(/32 characters/);
});
