"""Results as typed, frozen records. Their field names are the keys of the JSON that users read."""
