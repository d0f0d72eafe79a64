// The body of a `console` block.

import { START, expected, scope, token } from "./patterns.mjs";

// The shell's grammar knows a program only at the very start of a line.
const program = token(
  "entity.name.function.program",
  String.raw`\G(?<=\$ )(?!(?:case|for|function|if|until|while)\s)[\w./-]+(?=[\s;])`,
);

export const transcript = [
  {
    // The shell's grammar sees only the command, so an open quote cannot colour the output.
    begin: String.raw`${START}(\$)(?: |$)`,
    while: String.raw`${START}(>)(?: |$)`,
    captures: { 1: scope("keyword.control.prompt") },
    contentName: "meta.embedded.block.shellscript",
    patterns: [program, { include: "source.shell" }],
  },
  token("keyword.control.exit", String.raw`${START}\[exit (?:\d+|\$\{\w+\})\](?=[ \t]*$)`),
  token("keyword.control.ending", String.raw`${START}\[no-eol\??\]$`),
  ...expected,
];
