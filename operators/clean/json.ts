import type { Config } from '../../schemas/config/index.ts';
import { Refusal, tooLarge } from './refusal.ts';

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Here and below, the closing quote is optional, so that an unterminated string does not take quadratic time.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/gs;

/** A 64-bit id loses its last digits as a double, and two ids would become one. */
function quoteLongIntegers(json: string): string {
  return json.replace(STRING_OR_NUMBER, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token));
}

/** Refuses nesting past the limit, and tells whether any number is too long for a double. */
function holdsLongInteger(value: unknown, depth: number, limit: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (depth > limit) {
    throw new Refusal('too-deep', `The record is nested deeper than ${limit} levels (limits.depth).`);
  }
  let found = false;
  for (const child of Object.values(value)) found = holdsLongInteger(child, depth + 1, limit) || found;
  return found;
}

// The parser's own message quotes the text around the error, so only its position is passed on.
function syntaxRefusal(error: unknown): Refusal {
  const { message } = error as SyntaxError;
  const position = /in JSON at position (\d+)/.exec(message)?.[1];
  let detail = position === undefined ? '' : ` at character ${Number(position) + 1}`;
  if (/^Unexpected end|^Unterminated/.test(message)) detail = ': it ends too soon';
  return new Refusal('bad-json', `The record is not valid JSON${detail}.`);
}

const STRING_OR_NOT_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|Infinity/gs;

/** Python writes NaN and Infinity, which JSON lacks. Both are read as NaN. */
function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    const standard = json.replace(STRING_OR_NOT_FINITE, (token) => (token[0] === '"' ? token : '1e999'));
    if (standard === json) throw error;
    return JSON.parse(standard, (_, value) =>
      typeof value === 'number' && !Number.isFinite(value) ? Number.NaN : value,
    );
  }
}

export function parseFields(json: string, config: Config, recordBytes = config.limits.recordBytes): Fields {
  const { depth } = config.limits;
  if (json.length * 3 > recordBytes && Buffer.byteLength(json) > recordBytes) throw tooLarge(config);
  let value: unknown;
  try {
    value = parseJson(json);
  } catch (error) {
    throw syntaxRefusal(error);
  }
  const inexact = holdsLongInteger(value, 1, depth);
  if (!isFields(value)) throw new Refusal('not-a-record', 'The record is JSON, but not an object.');
  return inexact ? (parseJson(quoteLongIntegers(json)) as Fields) : value;
}

const PYTHON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|None|nan|True|False/gs;
const PYTHON_WORDS: Record<string, string> = { None: 'null', nan: 'null', True: 'true', False: 'false' };

function pythonTokenAsJson(token: string): string {
  if (!/^["']/.test(token)) return PYTHON_WORDS[token];
  const body = token.slice(1, -1).replace(/\\.|"/g, (part) => {
    if (part === '"') return '\\"';
    if (part === "\\'") return "'";
    return part === '\\x' ? '\\u00' : part;
  });
  return `"${body}"`;
}

/** The list or object written in a table's cell, as JSON or as pandas prints it; otherwise the text. */
export function structureIn(cell: string): unknown {
  if (!/^\s*(\[\s*["'{\]\d]|\{\s*["'}])/.test(cell) || !/[\]}]$/.test(cell.trimEnd())) return cell;
  try {
    return JSON.parse(quoteLongIntegers(cell.replace(PYTHON_TOKEN, pythonTokenAsJson)));
  } catch {
    return cell;
  }
}

/** A string or number as text, and anything else as the empty string. */
export function scalarText(value: unknown): string {
  return typeof value === 'object' || value === undefined ? '' : String(value);
}
