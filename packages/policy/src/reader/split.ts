import type { Place } from "../input-error.ts";

/** A stretch of a file that parses on its own, and where it starts. */
export interface Piece extends Place {
  text: string;
}

/** Like kubectl, and unlike YAML, this takes `---#` as a separator too. */
const SEPARATOR = /(?:^|\n)(?:%YAML 1\.[12]\r?\n)?---(?=[\s#]|$)/g;
const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE] = [0x22, 0x5c, 0x7b, 0x7d];

/** Cuts a stream into its documents, so that only one is held in parsed form at a time. */
export function* split(stream: string, source: string): Generator<Piece> {
  // `cat a b` leaves the second file's byte order mark at the start of a line.
  const text = stream.replace(/(^|[\n}])\uFEFF+/g, "$1");
  let line = 1;
  let counted = 0;
  for (const [from, to] of betweenSeparators(text)) {
    for (const [start, end] of jsonObjects(text, from, to)) {
      line += countLines(text.slice(counted, start));
      counted = start;
      yield { text: text.slice(start, end), source, line };
    }
  }
}

/** The place of the character at `offset` in a piece. */
export function placeIn({ text, source, line }: Piece, offset: number): Place {
  return { source, line: line + countLines(text.slice(0, Math.max(0, offset))) };
}

function* betweenSeparators(text: string): Generator<[number, number]> {
  let start = 0;
  for (const { 0: separator, index } of text.matchAll(SEPARATOR)) {
    // The line break stays with the document before: a block scalar there ends with it.
    yield [start, separator.startsWith("\n") ? index + 1 : index];
    start = index + separator.length;
  }
  yield [start, text.length];
}

/** kubectl reads JSON objects that follow each other with no separator. Any other text stays whole. */
function* jsonObjects(text: string, from: number, to: number): Generator<[number, number]> {
  let start = from;
  if (/^\s*\{\s*"/.test(text.slice(from, to))) {
    let depth = 0;
    let inString = false;
    let closed = false;
    for (let at = from; at < to; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) inString = !inString;
      else if (inString) at += code === BACKSLASH ? 1 : 0;
      else if (code === CLOSE_BRACE) closed = --depth === 0;
      else if (code === OPEN_BRACE && depth++ === 0 && closed) {
        yield [start, at];
        start = at;
      }
    }
  }
  yield [start, to];
}

function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
