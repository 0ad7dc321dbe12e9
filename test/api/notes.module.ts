import { Body, Controller, Get, Module, Post } from '@nestjs/common';
import { IsIn, IsOptional, IsString } from 'class-validator';
import { Tx, WorkspaceId, WorkspaceRoutes } from 'tickwork/tenancy';
import type { DataSource, EntityManager } from 'typeorm';
import { Conflict } from '#foundation';
import { workspaceTable } from '../../migrations/row-security.js';

// A small business module, whose route can be told to go wrong after it has written.

export function createNotesTable(dataSource: DataSource): Promise<void> {
  return dataSource.query(`
    CREATE TABLE public.notes (
      id uuid DEFAULT gen_random_uuid(), workspace_id uuid, text text,
      UNIQUE (workspace_id, text) DEFERRABLE INITIALLY DEFERRED);
    ${workspaceTable('public.notes')}`);
}

export const pause = { reached: () => {}, released: Promise.resolve() };

class NewNote {
  @IsString() text: string;
  @IsOptional() @IsIn(['refuse', 'crash', 'pause']) after?: string;
}

@WorkspaceRoutes()
@Controller('v1/notes')
class NotesController {
  @Post()
  async add(@Tx() tx: EntityManager, @WorkspaceId() workspaceId: string, @Body() { text, after }: NewNote) {
    const [note] = await tx.query('INSERT INTO notes VALUES (DEFAULT, $1, $2) RETURNING *', [workspaceId, text]);
    if (after === 'refuse') throw new Conflict('Not today');
    if (after === 'crash') throw new Error('An internal detail');
    if (after === 'pause') {
      pause.reached();
      await pause.released;
    }
    return note;
  }

  @Get()
  async list(@Tx() tx: EntityManager) {
    return { data: (await tx.query('SELECT text FROM notes ORDER BY 1')).map((note) => note.text), nextCursor: null };
  }
}

@Controller('v1/forgotten')
class ForgottenController {
  @Get()
  read() {
    return 'for anyone';
  }
}

@Module({ controllers: [NotesController, ForgottenController] })
export class NotesModule {}
