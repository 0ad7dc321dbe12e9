import { randomUUID } from 'node:crypto';
import { NotFound } from './refusals.js';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

function timePrefix(at: Date): string {
  const hex = Math.max(0, at.getTime()).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}

/** A version 7 UUID: ids sort by `at`, which keeps indexes compact and lists in order of time. */
export function newId(at: Date): string {
  return `${timePrefix(at)}-7${randomUUID().slice(15)}`;
}

/** Sorts before every id made for `at` or later, and after every earlier one. */
export function lowestId(at: Date): string {
  return `${timePrefix(at)}-0000-0000-000000000000`;
}

export function isId(text: unknown): text is string {
  return typeof text === 'string' && UUID.test(text);
}

/** An id of the wrong form names nothing, so it is not found. */
export function requireId(what: string, id: string): string {
  if (!isId(id)) throw new NotFound(what, String(id).slice(0, 100));
  return id;
}
