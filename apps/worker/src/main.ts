import { runProcess } from '#runtime';
import { startWorker } from './start-worker.js';

runProcess(startWorker);
