// Run as a process of its own, since Jest keeps unhandled rejections to itself.
import { DataSource } from 'typeorm';
import { Doors } from 'tickwork/tenancy';

const dataSource = await new DataSource({ type: 'postgres', url: process.argv[2] }).initialize();
const kept = await new Doors(dataSource).workspace('a', async (tx) => tx);
void (async () => kept.query('SELECT 1'))();
await dataSource.destroy();
await new Promise(setImmediate);
process.stdout.write('Still alive\n');
void Promise.reject(new Error('None of ours'));
