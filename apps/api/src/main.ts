import { runProcess } from '#runtime';
import { startApi } from './start-api.js';

runProcess(startApi);
