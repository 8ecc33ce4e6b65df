import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { LineCounter, parseDocument, visit } from 'yaml';
import { configSchema, type Config } from '../../adapters/settings/schema.js';
import { InputError, messageOf } from '../../lib/errors.js';
import { decodeText } from '../../lib/input/fields.js';
import { validate } from '../../lib/input/validate.js';
import { inconsistencies } from './consistency.js';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

// Braces would end a YAML flow map, so `${NAME}` is parsed under private-use brackets and filled in after.
// That also keeps a variable's value from being read as YAML.
const REFERENCE = /\$(\$?)\{([^{}\s]*)\}/g;
const DISGUISED_REFERENCE = /\uE000(\$?)(.*?)\uE001/g;

type Environment = Record<string, string | undefined>;

export function loadConfig(file: string, environment: Environment = process.env): Config {
  try {
    return parseConfig(readText(file), dirname(resolve(file)), environment);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${file}: ${error.message}`) : error;
  }
}

export function parseConfig(source: string, directory: string, environment: Environment): Config {
  const config = { ...validate(configSchema, readYaml(source, environment), 'the configuration'), directory };
  const problems = [...inconsistencies(config)];
  if (problems.length > 0) throw new InputError(problems.join('; '));
  return config;
}

function readText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError('there is no such file; `budan init` writes one');
  if (stats.size > MAX_FILE_BYTES) throw new InputError('the file is larger than 4 MiB');
  return decodeText(readFileSync(file), 'the file');
}

function readYaml(source: string, environment: Environment): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(source.replace(/\r\n?/g, '\n').replace(REFERENCE, '\uE000$1$2\uE001'), {
    schema: 'failsafe',
    merge: true,
    prettyErrors: false,
    lineCounter,
  });
  const lineOf = (offset = 0): string => `line ${lineCounter.linePos(offset).line}`;
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new InputError(`${lineOf(fault.pos[0])}: ${withoutQuotation(fault)}`);

  visit(document, {
    Scalar(_, node) {
      if (typeof node.value !== 'string') return;
      if (node.value.includes('${'))
        throw new InputError(`${lineOf(node.range?.[0])}: \${ must be followed by a variable's name and }`);
      node.value = node.value.replace(DISGUISED_REFERENCE, (__, escape: string, name: string) => {
        if (!escape && !/^\w+$/.test(name))
          throw new InputError(
            `${lineOf(node.range?.[0])}: only a variable's name may stand in \${…}, with no default`,
          );
        const value = escape ? `\${${name}}` : environment[name];
        if (typeof value !== 'string')
          throw new InputError(`${lineOf(node.range?.[0])}: the environment variable ${name} is not set`);
        return value;
      });
    },
  });
  try {
    return document.toJS();
  } catch (error) {
    throw new InputError(withoutQuotation(error));
  }
}

/** The parser quotes the text at fault after a colon, and that may be a secret. */
function withoutQuotation(error: unknown): string {
  const message = messageOf(error);
  const isAboutValue = /: |^Unexpected flow-|at node end/.test(message);
  return isAboutValue
    ? `${message.replace(/: .*/s, '')}; a value that begins with a symbol needs quotes`
    : message;
}
