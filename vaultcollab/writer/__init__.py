"""The one way in which vaultcollab writes on someone's behalf. `writes.write` takes an edit from `edits`."""
