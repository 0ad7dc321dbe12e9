import './set-up.js';

// In this very process, so that the signals which npm passes on reach the application.
process.argv.splice(2, 0, 'dev');
await import('../dist/apps/cli/src/main.js');
