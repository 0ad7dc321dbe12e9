import { ApiProperty } from '@nestjs/swagger';
import { Matches } from 'class-validator';

export class NewWorkspace {
  @ApiProperty({ example: 'Acme', minLength: 1, maxLength: 200 })
  @Matches(/^(?=.{1,200}$)\s*\S/su, { message: 'must be text of 1 to 200 characters, and not blank' })
  name!: string;
}

export class Workspace extends NewWorkspace {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty()
  createdAt!: Date;
}

export class CreatedWorkspace extends Workspace {
  @ApiProperty({ description: 'Shown only here: the service keeps just its hash.' })
  apiKey!: string;
}
