export { checkTiming } from './check-timing.js';
export { describeTiming } from './describe-timing.js';
export { previewTiming, type TimingPreview, type TimingPreviewRequest } from './preview-timing.js';
export { seriesOf, type Series } from './series.js';
export type { CronTiming, EveryTiming, OnceTiming, RruleTiming, Timing } from './timing.js';
export { localDate, sameWallTime } from './wall-clock/zone.js';
