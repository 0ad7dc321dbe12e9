import { build, install } from './steps.js';

await install();
await build();
