// For the command lines of the simulation, the chaos run and the benchmark.
import { InvalidArgumentError, Option } from 'commander';

export function countOption(flags, description, fallback) {
  return new Option(flags, description).default(fallback).argParser((text) => {
    if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
    return Number(text);
  });
}

export function databaseOption() {
  const kinds = ['sqlite', 'mysql'];
  return new Option('--database <kinds...>', 'mysql is MariaDB or MySQL, from the PATH')
    .choices(kinds)
    .default(kinds);
}
