"""The one way in which vaultcollab writes on someone's behalf. `core.write` takes an edit from `edits`."""
