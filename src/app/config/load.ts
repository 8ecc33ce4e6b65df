import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { LineCounter, parseDocument, visit } from 'yaml';
import { configSchema, type Config } from '../../adapters/settings/schema.js';
import { messageOf } from '../../lib/errors.js';
import { encodingOf } from '../../lib/input/encoding.js';
import { validate } from '../../lib/input/validate.js';
import { InputError } from '../../lib/reasons/errors.js';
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
  if (stats.size === 0) throw new InputError('it is empty; `budan init` writes one');
  const bytes = readFileSync(file);
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new InputError('the file is not UTF-8, UTF-16 or GBK; save it as UTF-8');
  }
}

/** Undoes what a web page, an editor or a Chinese keyboard does to the spaces and colons that YAML goes by. */
function withPlainLayout(source: string): string {
  const text = source
    .replace(/\r\n?/g, '\n')
    .replace(/^```\w*$/gm, '')
    .replace(/^[ \u00A0]+|[ \u00A0\u3000]+$/gm, (spaces) => ' '.repeat(spaces.length))
    .replace(/^([ \t]*(?:- )?[\w-]+)(?:：|:(?=[\u00A0\u3000]))[ \u00A0\u3000]*/gm, '$1: ');
  // Beside spaces, nothing tells how wide a tab is.
  return /^\t* +[^\s#]/m.test(text) ? text : text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

function readYaml(source: string, environment: Environment): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(withPlainLayout(source).replace(REFERENCE, '\uE000$1$2\uE001'), {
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
