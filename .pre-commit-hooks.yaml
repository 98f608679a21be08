# A commit that only deletes a file can break the others, so both run whatever is staged.
- id: lodemap
  name: lodemap
  description: Refuses a commit that is certain to break a use of what it changes. Builds lodemap, once
  language: python
  entry: lodemap impact --staged --check --format breaks --budget 0
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: lodemap-system
  name: lodemap
  description: The same, with the lodemap that is on the PATH
  language: system
  entry: lodemap impact --staged --check --format breaks --budget 0
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
