import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { NewProduct, Product } from './product.js';
import { Products } from './products.js';

@ApiTags('Products')
@WorkspaceRoutes()
@Controller('v1/products')
export class ProductsController {
  constructor(private readonly products: Products) {}

  @Post()
  @ApiOperation({ summary: 'Create a product' })
  @ApiCreatedResponse({ type: Product })
  create(@Tx() tx: EntityManager, @Body() product: NewProduct): Promise<Product> {
    return this.products.create(tx, product);
  }

  @Get()
  @ApiOperation({ summary: 'List products, oldest first' })
  @ApiPage(Product)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Product>> {
    return this.products.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a product' })
  @ApiOkResponse({ type: Product })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Product> {
    return this.products.get(tx, id);
  }
}
