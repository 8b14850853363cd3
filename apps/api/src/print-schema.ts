import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { GraphQLSchemaBuilderModule, GraphQLSchemaFactory } from '@nestjs/graphql';
import { lexicographicSortSchema, printSchema } from 'graphql';
import { runProgram } from '@forge/host';
import { resolvers } from './resolvers';

runProgram(async () => {
  const app = await NestFactory.createApplicationContext(GraphQLSchemaBuilderModule, {
    logger: false,
    abortOnError: false,
  });
  const schema = await app.get(GraphQLSchemaFactory).create(resolvers);
  process.stdout.write(`${printSchema(lexicographicSortSchema(schema))}\n`);
});
