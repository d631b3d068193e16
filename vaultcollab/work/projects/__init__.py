"""Projects: the folders in which tasks are done, and the way from there to the person's branch.

- `registry` adds and removes them. A task gets its `workplace` in one, where runs take `turns`.
- In a git `repository`, that is a `worktree` of its own, whose `worktree_files` are work or by-products.
  Elsewhere, a `baseline` shows what has changed.
- The `pipeline` takes a submission through its `stages`: the project's `commands`, its `reviewers`, and
  one of the `offers` to the person. `setbacks` give it back to its author.
- `landing` puts what they have signed on the branch, after `merging` if that has moved. `tidying` follows.
"""
