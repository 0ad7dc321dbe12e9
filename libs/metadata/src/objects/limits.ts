export const MAX_TYPES = 200;
export const MAX_FIELDS = 100;
export const MAX_TRIGGERS = 10;
export const MAX_CHOICES = 500;
export const MAX_TEXT_LENGTH = 10_000;
export const MAX_RECORD_BYTES = 64 * 1024;
export const MAX_FILTERS = 20;
export const MAX_VERSION = 2_000_000_000;
/** How much of a text takes part in sorting and comparing. */
export const SORTED_LENGTH = 200;
