"""The fields of one report. Everything here takes time linear in the report's length."""
