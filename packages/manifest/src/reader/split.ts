import type { Place } from "@kubesweep/policy/syntax";

/** A stretch of a file that parses on its own, and where it starts. */
export interface Piece extends Place {
  text: string;
}

/** Like kubectl, and unlike YAML, this takes `---#` as a separator too. */
const SEPARATOR = /(?:^|\n)(?:%YAML 1\.[12]\r?\n)?---(?=[\s#]|$)/g;
/** The rest of a separator's line, where it holds no more than a comment. */
const LINE_END = /([ \t]+(#.*)?)?\r?\n/y;
const JSON_OBJECT = /\s*\{\s*"/y;
/** Starting the parser costs more than a small document does, so those are parsed together up to this length. */
const PIECE_LENGTH = 16_384;
const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE] = [0x22, 0x5c, 0x7b, 0x7d];

/** Cuts a stream between documents, so that only a few are held in parsed form at a time. */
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
    const next = index + separator.length;
    const isPlain = separator === "\n---" && isAt(LINE_END, text, next);
    const nearJson = isAt(JSON_OBJECT, text, start) || isAt(JSON_OBJECT, text, next);
    if (isPlain && !nearJson && index - start < PIECE_LENGTH) continue;
    // The line break stays with the document before: a block scalar there ends with it.
    yield [start, separator.startsWith("\n") ? index + 1 : index];
    start = next;
  }
  yield [start, text.length];
}

/** kubectl reads JSON objects that follow each other with no separator. Any other text stays whole. */
function* jsonObjects(text: string, from: number, to: number): Generator<[number, number]> {
  let start = from;
  if (isAt(JSON_OBJECT, text, from)) {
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

function isAt(sticky: RegExp, text: string, index: number): boolean {
  sticky.lastIndex = index;
  return sticky.test(text);
}

function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
