"""Projects: the folders in which tasks are done, and the way from there to the person's branch.

- `registry` adds and removes them. A task gets its `workplace` in one, where runs take turns.
- In a git `repository`, that is a `worktree` of its own. Elsewhere, a `baseline` shows what has changed.
- The `pipeline` takes a submission through the project's `commands` and its `reviewers` to the person.
- `landing` puts what they have signed on the branch, after `merging` if that has moved.
"""
