import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe } from '@jest/globals';
import { afterTest, temporaryFolder } from './cleanup.ts';
import { query } from './mysql-server.js';

const mysqlUrl = process.env.BUDAN_TEST_MYSQL_URL;

export const describeMysql = mysqlUrl ? describe : describe.skip;

export async function newSqliteDatabase() {
  return `sqlite:${join(temporaryFolder(), 'budan.db')}`;
}

export async function newMysqlDatabase(serverUrl = mysqlUrl) {
  const name = `budan_test_${randomUUID().replaceAll('-', '')}`;
  await query(serverUrl, `create database ${name}`);
  afterTest(() => query(serverUrl, `drop database ${name}`));
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}

export function describeEachDatabase(title: string, suite: (newDatabase: () => Promise<string>) => void) {
  describe(`${title} on SQLite`, () => suite(newSqliteDatabase));
  describeMysql(`${title} on MySQL`, () => suite(newMysqlDatabase));
}
