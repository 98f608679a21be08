name: lodemap
description: Marks the lines that a pull request breaks, and says which tests to run
branding: { icon: map, color: blue }

inputs:
  base:
    description: The branch, tag or commit to compare with. By default, the base of the pull request, merge queue or push
  root:
    description: The folder to check
    default: "."
  fail:
    description: Whether a certain break fails the step
    default: "true"
  program:
    description: An installed lodemap. By default, the Action fetches the release of its tag, or else builds its source

outputs:
  test-command:
    description: One line for bash, to be run in the root, that runs the tests which reach the change. Empty if none is known
  risk:
    description: One of none, low, medium, unknown and high
  comment-file:
    description: The path of a Markdown file, short enough to post as a comment

runs:
  using: node24
  main: packaging/action/main.js
