import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiConflictResponse, ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { NewObjectType, ObjectTypeChange } from './definitions.js';
import { ObjectType } from './object-type.js';
import { ObjectTypes } from './object-types.js';

@ApiTags('Custom objects')
@WorkspaceRoutes()
@Controller('v1/objects')
export class ObjectTypesController {
  constructor(private readonly types: ObjectTypes) {}

  @Post()
  @ApiOperation({ summary: 'Define an object type' })
  @ApiCreatedResponse({ type: ObjectType })
  create(@Tx() tx: EntityManager, @Body() type: NewObjectType): Promise<ObjectType> {
    return this.types.create(tx, type);
  }

  @Get()
  @ApiOperation({ summary: 'List object types, oldest first' })
  @ApiPage(ObjectType)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<ObjectType>> {
    return this.types.list(tx, query);
  }

  @Get(':type')
  @ApiOperation({ summary: 'Read an object type, with the progress of its rollout' })
  @ApiOkResponse({ type: ObjectType })
  get(@Tx() tx: EntityManager, @Param('type') name: string): Promise<ObjectType> {
    return this.types.get(tx, name);
  }

  @Patch(':type')
  @ApiOperation({ summary: 'Add, change and remove fields and triggers' })
  @ApiOkResponse({ type: ObjectType })
  @ApiConflictResponse({ description: 'The version is stale, or a stored record would not fit.' })
  change(@Tx() tx: EntityManager, @Param('type') name: string, @Body() change: ObjectTypeChange): Promise<ObjectType> {
    return this.types.change(tx, name, change);
  }

  @Delete(':type')
  @HttpCode(204)
  @ApiOperation({ summary: 'Remove an object type' })
  @ApiConflictResponse({ description: 'It has records, or another type refers to it.' })
  remove(@Tx() tx: EntityManager, @Param('type') name: string): Promise<void> {
    return this.types.remove(tx, name);
  }
}
