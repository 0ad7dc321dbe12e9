import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import {
  ApiBody,
  ApiConflictResponse,
  ApiCreatedResponse,
  ApiOkResponse,
  ApiOperation,
  ApiTags,
} from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { CustomRecord, NewRecord, RecordChange, RecordQuery, RecordRemoval } from './record.js';
import { Records } from './records.js';

// Bodies arrive as plain data, since only their object type can tell whether they are valid.
@ApiTags('Custom objects')
@WorkspaceRoutes()
@Controller('v1/objects/:type/records')
export class RecordsController {
  constructor(private readonly records: Records) {}

  @Post()
  @ApiOperation({ summary: 'Create a record' })
  @ApiBody({ type: NewRecord })
  @ApiCreatedResponse({ type: CustomRecord })
  @ApiConflictResponse({ description: 'A unique value is taken.' })
  create(@Tx() tx: EntityManager, @Param('type') type: string, @Body() body: object): Promise<CustomRecord> {
    return this.records.create(tx, type, body as NewRecord);
  }

  @Get()
  @ApiOperation({ summary: 'Filter, sort and page records' })
  @ApiPage(CustomRecord)
  list(@Tx() tx: EntityManager, @Param('type') type: string, @Query() query: RecordQuery): Promise<Page<CustomRecord>> {
    return this.records.list(tx, type, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a record' })
  @ApiOkResponse({ type: CustomRecord })
  get(@Tx() tx: EntityManager, @Param('type') type: string, @Param('id') id: string): Promise<CustomRecord> {
    return this.records.get(tx, type, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change some values of a record' })
  @ApiBody({ type: RecordChange })
  @ApiOkResponse({ type: CustomRecord })
  @ApiConflictResponse({ description: 'The version is stale, or a unique value is taken.' })
  change(
    @Tx() tx: EntityManager,
    @Param('type') type: string,
    @Param('id') id: string,
    @Body() body: object,
  ): Promise<CustomRecord> {
    return this.records.change(tx, type, id, body as RecordChange);
  }

  @Delete(':id')
  @HttpCode(204)
  @ApiOperation({ summary: 'Delete a record and its schedules' })
  @ApiConflictResponse({ description: 'The version is stale, or another record refers to it.' })
  remove(
    @Tx() tx: EntityManager,
    @Param('type') type: string,
    @Param('id') id: string,
    @Query() query: RecordRemoval,
  ): Promise<void> {
    return this.records.remove(tx, type, id, query);
  }
}
