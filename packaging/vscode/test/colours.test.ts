// The colours on the screen. grammar.test.ts has the details.

import { expect, test } from "./support/fixtures";

const SPEC = `# Shop

~~~console criterion id=total text="The total has tax" sandbox
$ printf '%s\\n' "$item" \\
>   cake
order [..number] paid in \${CITY}
...
took \\d+ ms (re)
[exit 1]
~~~

~~~console
$ unmarked [..]
~~~

- In a list:

  ~~~http criterion url=http://127.0.0.1:8000
  POST /notes/\${id}
  Authorization: Bearer \${token}
  {"text": "Buy tea"}

  HTTP 201
  {"id": [..id], "done": false, "size": 7}
  ~~~

~~~browser criterion route=/ url=http://127.0.0.1:8000
fill "New note" with "Buy tea" # a comment
see 2 listitem in list "Notes"
~~~

~~~tests criterion
tests/test_cart.py::TestTotal > test_pr*
~~~

<!-- specrun: criterion id=marked -->
~~~console
$ echo marked
marked[..]
~~~

~~~python criterion id=sum
assert sum([100, 8]) == 108
~~~

~~~yaml criterion
run: echo hello
~~~

Prose at the end.
`.replaceAll("~~~", "```");

const THEMES = [
  {
    theme: "Light Modern",
    lineEnd: "\n",
    plain: "rgb(59, 59, 59)",
    keyword: "rgb(175, 0, 219)",
    key: "rgb(229, 0, 0)",
  },
  {
    theme: "Dark Modern",
    lineEnd: "\r\n",
    plain: "rgb(204, 204, 204)",
    keyword: "rgb(197, 134, 192)",
    key: "rgb(156, 220, 254)",
  },
];

for (const { theme, lineEnd, plain, keyword, key } of THEMES) {
  test(`fences are coloured in ${theme}, with lines that end in ${JSON.stringify(lineEnd)}`, async ({
    home,
    editor,
  }) => {
    home.configure({ "workbench.colorTheme": theme });
    home.install("bin/specrun");
    home.write("shop/shop.md", SPEC.replaceAll("\n", lineEnd));
    await editor.open("shop", "shop/shop.md");

    const expected: [word: string, line: string, colour: string][] = [
      ["criterion", "id=total", keyword],
      ["sandbox", "id=total", key],
      ["$", "$ printf", keyword],
      ["[..number]", "paid", keyword],
      ["[exit 1]", "[exit 1]", keyword],
      ["POST", "POST", keyword],
      ["fill", "New note", keyword],
      ["*", "TestTotal", keyword],
      ["$", "echo marked", keyword],
      ["assert", "108", keyword],
      ["$", "unmarked", plain],
      ["[..]", "unmarked", plain],
      ["Prose", "at the end", plain],
    ];
    const seen = () =>
      Promise.all(expected.map(async ([word, line]) => [word, line, await editor.colourOf(word, line)]));
    await expect.poll(seen).toEqual(expected);
  });
}
