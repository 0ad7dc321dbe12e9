import { Body, Controller, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { NewProduct, Product, ProductChange, Restock } from './product.js';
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

  @Patch(':id')
  @ApiOperation({ summary: 'Change a product, for the checkouts that open from now on' })
  @ApiOkResponse({ type: Product })
  change(@Tx() tx: EntityManager, @Param('id') id: string, @Body() change: ProductChange): Promise<Product> {
    return this.products.change(tx, id, change);
  }

  @Post(':id/restock')
  @HttpCode(200)
  @ApiOperation({ summary: 'Add stock, or write some off with a quantity below zero' })
  @ApiOkResponse({ type: Product })
  restock(@Tx() tx: EntityManager, @Param('id') id: string, @Body() restock: Restock): Promise<Product> {
    return this.products.restock(tx, id, restock);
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
