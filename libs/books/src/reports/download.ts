import { randomUUID } from 'node:crypto';
import { open, unlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { finished } from 'node:stream';
import { StreamableFile } from '@nestjs/common';
import type { Response } from 'express';

/** Goes through a nameless file, so that a slow reader holds no transaction and a large report no memory. */
export async function csvDownload(
  name: string,
  csv: AsyncIterable<string>,
  response: Response,
): Promise<StreamableFile> {
  const path = join(tmpdir(), `tickwork-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await unlink(path);
    await writeFile(file, csv);
    const { size: length } = await file.stat();
    const stream = file.createReadStream({ start: 0 });
    finished(response, () => stream.destroy());
    const disposition = `attachment; filename="${name}.csv"`;
    return new StreamableFile(stream, { type: 'text/csv; charset=utf-8', disposition, length });
  } catch (error) {
    await file.close();
    throw error;
  }
}
