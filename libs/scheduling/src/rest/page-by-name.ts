import { DEFAULT_PAGE_SIZE, type Page, type PageRequest } from '#foundation';

/** One page of a short list that is declared in code. */
export function pageByName<Item extends { name: string }>(items: Item[], request: PageRequest): Page<Item> {
  const { limit = DEFAULT_PAGE_SIZE, cursor = '' } = request;
  const left = items.filter(({ name }) => name > cursor).sort((a, b) => (a.name < b.name ? -1 : 1));
  const data = left.slice(0, limit);
  return { data, nextCursor: left.length > limit ? (data.at(-1)?.name ?? null) : null };
}
