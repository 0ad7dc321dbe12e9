export { SchedulingTestModule, type SchedulingTestOptions } from './scheduling-test.module.js';
export { TestClock } from './test-clock.js';
export { TestDriver, type AdvanceOptions } from './test-driver.js';
