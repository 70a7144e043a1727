"""The answers of `assocnet collect`: one table, which is read from the store or from an export, with known roles."""
