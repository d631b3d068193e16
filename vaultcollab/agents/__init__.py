"""Getting mail to agents. `hosts` says how their programs differ, and `machine` finds them here.

- Connecting: `connect` writes the `project_files` and the `wake_entry`, and names the `obstacles`.
- Telling: a hook passes on the `notice`.
- Waking: events become `wake_reasons`, for which the `waker` calls an `open_chat` or starts a `run`.
  `pauses` hold it back.
- A run: it has `launch` start its process, and reads its `transcript`.
  If it comes to nothing, there is a `diagnosis`.
"""
