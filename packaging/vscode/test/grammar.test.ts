// The installed grammar, compared with what VS Code does without it.

import { expect, test } from "./support/fixtures";
import { type Tokenizer, tokenizer } from "./support/tokenizer";

const F = "```";

let ours: Tokenizer;
let stock: Tokenizer;

test.beforeAll(async ({ extension }) => {
  [ours, stock] = [await tokenizer(extension), await tokenizer()];
});

/** The text with each of the grammar's own tokens written as `‹text|kind›`. */
function annotate(text: string): string {
  const lines = ours(text).map((tokens) =>
    tokens.map(({ text: part, scopes }) => {
      const kind = /^(?!meta\.)(.+)\.specrun$/.exec(scopes.at(-1) ?? "")?.[1];
      return kind === undefined
        ? part
        : `‹${part}|${kind.replace(/^(keyword\.control|entity\.\w+|support\.type)\./, "")}›`;
    }),
  );
  return lines.map((parts) => parts.join("")).join("\n");
}

function expectAnnotated(...lines: string[]): void {
  const annotated = lines.join("\n");
  expect(annotate(annotated.replace(/‹(.*?)\|[\w.-]+›/g, "$1"))).toBe(annotated);
}

test("an opening line has a role and keys", () => {
  for (const opening of [
    'sh ‹criterion|role› ‹id|attribute-name›=‹a|string.unquoted.value› ‹text|attribute-name›=‹"a setup"|string.unquoted.value›',
    "BASH ‹Setup|role› ‹shared|attribute-name›",
    " sh ‹teardown|role›",
    "js ‹service|role› ‹ready-port|attribute-name›",
    "json ‹fixture|role›=‹a/b.json|string.unquoted.value›",
    "text ‹fixture|role›=‹a.txt|string.unquoted.value›",
    "‹criterion|role› ‹sandbox|attribute-name›",
    "sh ‹title|attribute-name›=‹'A b'|string.unquoted.value› ‹criterion|role›",
  ]) {
    expectAnnotated(F + opening, F);
  }
});

test("a transcript has commands, patterns and an exit code", () => {
  expectAnnotated(
    `${F}console ‹criterion|role›`,
    "‹$|prompt› ‹echo|function.program› 'open [..]",
    "‹>|prompt› more",
    "a ‹[..]|wildcard› b ‹[..name]|wildcard› ‹${CITY}|variable.other.constant› ... $ c",
    "> output",
    "‹...|wildcard›",
    String.raw`‹\d+|string.regexp› ‹(re*)|wildcard›`,
    "‹[no-eol]|ending›",
    "‹[exit 1]|exit›",
    "$5",
    F,
  );
  const [, command] = ours(`${F}console criterion\n$ cat $file\n${F}`);
  expect(command?.find((token) => token.text === "file")?.scopes).toContain("variable.other.normal.shell");
});

test("an http block has requests and responses", () => {
  expectAnnotated(
    `${F}http ‹setup|role›`,
    "‹### Log in|comment.line›",
    "‹POST|method› ‹/users/|string.other.target›‹${id}|variable.other.constant› HTTP/1.1",
    "  ‹?page=2|string.other.target›",
    "‹Accept|tag.header›: ‹*/*|string.unquoted›",
    '{‹"a"|property-name.json›: ‹1|constant.numeric›}',
    "",
    "‹HTTP|status› ‹2xx|constant.numeric›",
    "‹Server|tag.header›: ‹[absent]|wildcard›",
    '[‹[..id]|wildcard›, ‹"|string.quoted.double›‹[..]|wildcard›‹"|string.quoted.double›, ‹null|constant.language›]',
    "",
    "‹GET|method› ‹/|string.other.target›",
    "‹HTTP/1.1|status› ‹200|constant.numeric› OK",
    "",
    'Note: "text" 1 ‹[..]|wildcard›',
    F,
  );
});

test("a browser block has steps, and a tests block has selectors", () => {
  expectAnnotated(
    `${F}browser ‹criterion|role›`,
    "‹# see it|comment.line›",
    "‹open|step› ‹/a#b|string.other.target›",
    '‹See|step› ‹no|keyword.other› ‹link|role› ‹"in # x"|string.quoted.double› ‹# why|comment.line›',
    "‹press|step› ‹Control+a|string.unquoted›",
    "clik ‹button|role›",
    F,
    `${F}tests ‹criterion|role›`,
    "‹# specrun link|comment.line›",
    "‹a.py|function.selector›‹::|keyword.other.separator›‹test_|function.selector›‹*|wildcard›",
    F,
  );
});

test("a marker gives its role to the next fence only", () => {
  expectAnnotated(
    "<!-- specrun: ‹criterion|role›",
    "  ‹id|attribute-name›=‹a|string.unquoted.value›-->",
    "",
    "<!-- prettier-ignore -->",
    `${F}console`,
    "‹$|prompt› ‹true|function.program›",
    F,
    `${F}console`,
    "$ true",
    F,
    "<!-- specrun: ‹criterion|role› -->",
    "Prose.",
    `${F}console`,
    "$ true",
    F,
  );
});

test("a body in another language keeps that language's scopes", () => {
  const bodies = {
    sh: 'if [ -f "$a" ]; then\n  echo 1 # why\nfi',
    yaml: "run: |\n  echo\nenv: { A: 1 }\nlist:\n  - a",
    python: "def f():\n    return 'a'",
    js: "const a = `b`;",
    json: '{"a": 1}',
    java: "class A {}",
  };
  for (const [language, body] of Object.entries(bodies)) {
    const seen = ours(`${F}${language} criterion\n${body}\n${F}`).slice(1, -1);
    expect(seen, language).toEqual(stock(`${F}${language}\n${body}\n${F}`).slice(1, -1));
    expect(seen[0]?.[0]?.scopes.length, language).toBeGreaterThan(3);
  }
});

test("a block ends where markdown ends it", () => {
  const [open, inside, outside] = ["console ‹criterion|role›", "‹$|prompt› ‹a|function.program›", "$ a [..]"];
  expectAnnotated(`~~~${open}`, F, inside, "~~~", outside);
  expectAnnotated(`${F}\`${open}`, F, inside, `${F}\`\`  `, outside);
  expectAnnotated(F + open, `    ${F}`, `${F}sh`, inside, `   ${F}`, outside);
  expectAnnotated(`  ${F}${open}`, `  ${inside}`, inside, F, outside);
  expectAnnotated(`> ${F}${open}`, `> ${inside}`, "> ‹>|prompt› b", outside);
});

test("nothing that is open in a body outlasts its block", () => {
  const margins = [
    ["", ""],
    ["- ", "  "],
    ["1. a\n\n   ", "   "],
    ["- a\n  - b\n\n    ", "    "],
    ["> ", "> "],
    ["- a\n\n\t", "\t"],
  ];
  const bodies = {
    sh: "cat <<END",
    python: '"""',
    js: "/*",
    yaml: "a: '",
    console: '$ echo "',
    http: '{"a',
    browser: 'see "',
    tests: "a",
  };
  const after = "\n\n# Title\n\nSome *prose*, $ and [..].\n\n~~~sh\nls\n~~~";
  for (const [first = "", margin = ""] of margins) {
    for (const [language, body] of Object.entries(bodies)) {
      for (const fence of [F, "~~~~"]) {
        const block = `${first}${fence}${language} criterion\n${margin}${body}\n${margin}${fence}\n${margin}*Prose*`;
        expect(annotate(block), block).toContain("‹criterion|role›");
        expect(ours(block + after).slice(-9), block).toEqual(stock(block.replace(body, "") + after).slice(-9));
      }
    }
  }
});

test("what specrun does not run keeps its scopes", () => {
  const block = `${F}console criterion\n$ a [..]\n${F}`;
  for (const text of [
    ...[
      "",
      "console",
      "http",
      "sh",
      "sh title=criterion",
      'sh title="a criterion b"',
      "sh criterions",
      "sh not a criterion",
      "sh fixture",
    ].map((info) => `${F}${info}\n$ a [..]\n${F}`),
    `${F}\`markdown\n${block}\n${F}\``,
    `~~~\n${block}\n~~~`,
    `<!--\n${block}\n-->`,
    `<!-- specrun: skip -->\n${F}console\n$ a\n${F}`,
    `${F}sh criterion${F} is code in a sentence.`,
    `Write ${F}sh criterion here.`,
    block.replace(/^/gm, "    "),
  ]) {
    expect(ours(text), text).toEqual(stock(text));
  }
});
