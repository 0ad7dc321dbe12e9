/** With plenty of memory, V8 lets a heap grow to four times what is alive before it collects. A worker needs far less. */
export const HEAP_FLAG = '--heap-growing-percent=50';
