// The body of a `tests` block.

import { comment, scope, token, variable } from "./patterns.mjs";

export const selectors = [
  comment,
  {
    match: String.raw`[^\s#].*`,
    captures: {
      0: {
        ...scope("entity.name.function.selector"),
        patterns: [
          token("keyword.other.separator", "::| > "),
          token("keyword.control.wildcard", String.raw`\*`),
          variable,
        ],
      },
    },
  },
];
