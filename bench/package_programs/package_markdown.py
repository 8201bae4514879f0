"""Turns a long manual into HTML."""

import markdown

SECTION = """## Step {n}

Run `tool --step {n}` and read the *output*, which **must** match [the sample](/samples/{n}).

- First check the <input> & the date
- Then check the total

| Name | Value |
|---|---|
| size | {n} |

> A note about step {n}.

"""
print(len(markdown.markdown("".join(SECTION.format(n=n) for n in range(500)), extensions=["tables", "toc"])))
